/** The shape of a manifest's `modelCatalog.providers.<id>`. A member that is unknown or malformed is left out. */

import type { Open } from "../../../../../domain/contract/values.js";
import { definedFields, isRecord } from "../../../../../domain/data.js";
import { asBoolean } from "../../coerce/booleans.js";
import { asFiniteNumber, asFiniteNumberInRange, asPositiveSafeInteger } from "../../coerce/numbers.js";
import { normalizeOptionalString as text } from "../../coerce/strings.js";
import { mapFields, unlessEmpty } from "../fields.js";
import { RATES } from "../models/pricing.js";
import { THINKING_LEVELS } from "../models/thinking.js";

type Reader = (value: unknown) => unknown;

const record =
  (readers: Record<string, Reader>, required: readonly string[] = []) =>
  (value: unknown): Open | undefined => {
    if (!isRecord(value)) return undefined;
    const fields = definedFields(mapFields(readers, (read, key) => read(value[key])));
    return required.every((key) => key in fields) ? unlessEmpty(fields) : undefined;
  };

const list =
  (read: Reader, minLength = 1): Reader =>
  (value) => {
    const items = Array.isArray(value) ? value.map(read).filter((item) => item !== undefined) : undefined;
    return items && items.length >= minLength ? items : undefined;
  };

const oneOf =
  (...allowed: string[]): Reader =>
  (value) =>
    allowed.find((name) => name === text(value));

const either =
  (first: Reader, second: Reader): Reader =>
  (value) =>
    first(value) ?? second(value);

const each = (read: Reader, keys: readonly string[]): Record<string, Reader> =>
  Object.fromEntries(keys.map((key) => [key, read]));

const textMap: Reader = (value) => (isRecord(value) ? unlessEmpty(mapFields(value, text)) : undefined);
const positive: Reader = (value) => asFiniteNumberInRange(value, { min: 0, minExclusive: true });
const price: Reader = (value) => asFiniteNumberInRange(value, { min: 0 });

const api = oneOf(
  "anthropic-messages",
  "azure-openai-responses",
  "bedrock-converse-stream",
  "github-copilot",
  "google-generative-ai",
  "google-vertex",
  "ollama",
  "openai-chatgpt-responses",
  "openai-completions",
  "openai-responses",
  "pi-messages",
);

const tokenRange: Reader = (value) =>
  Array.isArray(value) && [1, 2].includes(value.length) && value.every((bound) => price(bound) !== undefined)
    ? [...value]
    : undefined;
const cost = record({
  ...each(price, RATES),
  tieredPricing: list(record({ ...each(price, RATES), range: tokenRange }, [...RATES, "range"])),
});

const percentiles = either(asFiniteNumber, record(each(asFiniteNumber, ["p50", "p75", "p90", "p99"])));
const openRouterRouting = record({
  ...each(asBoolean, ["allow_fallbacks", "require_parameters", "zdr", "enforce_distillable_text"]),
  ...each(list(text), ["order", "only", "ignore", "quantizations"]),
  ...each(percentiles, ["preferred_min_throughput", "preferred_max_latency"]),
  data_collection: oneOf("allow", "deny"),
  sort: either(text, record({ by: text, partition: (value) => (value === null ? null : text(value)) })),
  max_price: record(each(either(asFiniteNumber, text), ["prompt", "completion", "image", "audio", "request"])),
});

const compat = record({
  ...each(asBoolean, [
    "requiresAssistantAfterToolResult",
    "requiresOpenAiAnthropicToolPayload",
    "requiresReasoningContentOnAssistantMessages",
    "requiresStringContent",
    "requiresThinkingAsText",
    "requiresToolResultName",
    "sendSessionAffinityHeaders",
    "sendSessionIdHeader",
    "strictMessageKeys",
    "supportsDeveloperRole",
    "supportsEagerToolInputStreaming",
    "supportsInstructions",
    "supportsJsonSchemaResponseFormat",
    "supportsLongCacheRetention",
    "supportsPromptCacheKey",
    "supportsReasoningEffort",
    "supportsResponsesContinuation",
    "supportsStore",
    "supportsStrictMode",
    "supportsTemperature",
    "supportsTools",
    "supportsUsageInStreaming",
    "zaiToolStream",
  ]),
  ...each(text, ["toolSchemaProfile", "toolCallArgumentsEncoding"]),
  ...each(list(text), ["unsupportedToolSchemaKeywords", "visibleReasoningDetailTypes"]),
  // An empty list says that the model has no effort control, which is not the same as saying nothing.
  supportedReasoningEfforts: list(text, 0),
  reasoningEffortMap: textMap,
  maxTokensField: oneOf("max_completion_tokens", "max_tokens"),
  cacheControlFormat: oneOf("anthropic"),
  codeMode: oneOf("preferred", "capable"),
  thinkingFormat: oneOf("openai", "openrouter", "deepseek", "together", "qwen", "qwen-chat-template", "zai"),
  openRouterRouting,
  vercelGatewayRouting: record(each(list(text), ["only", "order"])),
});

const model = record(
  {
    ...each(text, ["id", "name", "baseUrl", "contextWindowDefault"]),
    ...each(positive, ["contextWindow", "maxTokens"]),
    api,
    reasoning: asBoolean,
    input: list(oneOf("text", "image", "document")),
    cost,
    contextWindows: list(
      record({ id: text, label: text, contextWindow: asPositiveSafeInteger }, ["id", "label", "contextWindow"]),
    ),
    contextTokens: asPositiveSafeInteger,
    thinkingLevelMap: record(each((value) => (value === null ? null : text(value)), THINKING_LEVELS)),
    headers: textMap,
    compat,
    mediaInput: record({
      image: record({
        ...each(asPositiveSafeInteger, ["maxBytes", "maxPixels", "maxSidePx", "preferredSidePx"]),
        tokenMode: oneOf("tile", "detail", "provider"),
      }),
    }),
  },
  ["id"],
);

export const readManifestCatalog = record({ baseUrl: text, api, headers: textMap, models: list(model) }, ["models"]);
