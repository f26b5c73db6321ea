/** Reads the rows of a vendor's model list as chat models. Vendors agree on little, so each fact has many spellings. */
import { definedFields, isRecord } from "../../../../../domain/data.js";
import { asBoolean } from "../../coerce/booleans.js";
import { normalizeTrimmedStringList } from "../../coerce/lists.js";
import { asPositiveSafeInteger } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { FREE } from "../models/pricing.js";
import type { ModelDefinitionConfig } from "../types.js";

type Row = Record<string, unknown>;

export type AcceptUnknownModel = (model: { id: string; record: Row }) => boolean;

const CONTEXT_KEYS = [
  "context_window",
  "contextWindow",
  "context_length",
  "contextLength",
  "context_size",
  "contextSize",
  "max_context_length",
  "maxModelLen",
  "max_model_len",
  "max_input_tokens",
  "maxInputTokens",
];
const OUTPUT_LIMIT_KEYS = [
  "max_completion_tokens",
  "maxCompletionTokens",
  "max_output_tokens",
  "maxOutputTokens",
  "output_token_limit",
  "outputTokenLimit",
  "max_tokens",
  "maxTokens",
];

const anyWord = (words: string): RegExp => new RegExp(`(?:^|[/_:.-])(?:${words})(?:$|[/_:.-])`, "i");
const NOT_CHAT = anyWord(
  "embed|embedding|rerank|reranker|moderation|guard|whisper|tts|speech|transcribe|transcription|" +
    "imagen|dall-e|flux|sdxl|stable-diffusion|sora|veo|(?:image|video)-gen(?:eration)?|text-to-(?:image|video)",
);
const REASONS = anyWord("reasoning|reasoner|thinking|deepseek-r1|o[134]");

/** The values of `keys` in each of `places` that is a record, in that order. */
const valuesAt = (places: readonly unknown[], keys: readonly string[]): unknown[] =>
  places.filter(isRecord).flatMap((place) => keys.map((key) => place[key]));

const first = <Value>(values: readonly unknown[], read: (value: unknown) => Value | undefined): Value | undefined =>
  values.map(read).find((value) => value !== undefined);

const fieldReader =
  <Value>(read: (value: unknown) => Value | undefined) =>
  (row: unknown, keys: string | readonly string[]): Value | undefined =>
    first(valuesAt([row], [keys].flat()), read);

export const readLiveModelCatalogStringField = fieldReader(normalizeOptionalString);
export const readLiveModelCatalogBooleanField = fieldReader(asBoolean);
export const readLiveModelCatalogPositiveSafeIntegerField = fieldReader(asPositiveSafeInteger);

const firstList = (places: readonly unknown[], keys: readonly string[]): string[] =>
  valuesAt(places, keys)
    .map((value) => normalizeTrimmedStringList(value).map((word) => word.toLowerCase()))
    .find((words) => words.length > 0) ?? [];

const sections = (row: Row): unknown[] => [row, row.capabilities, row.architecture, row.top_provider, row.model_info];

const isWithdrawn = (row: Row): boolean =>
  first(valuesAt([row], ["active", "enabled", "available"]), asBoolean) === false ||
  first(valuesAt([row], ["archived", "deprecated"]), asBoolean) === true;

/** The plainest evidence decides. Only a row that says nothing is judged by its id. */
const isChatModel = (row: Row, id: string): boolean => {
  const chatFlags = valuesAt([row.capabilities], ["completion_chat", "chat_completion", "chatCompletion"]);
  const declared = first(chatFlags, asBoolean);
  if (declared !== undefined) return declared;
  const features = firstList(sections(row), ["capabilities", "features", "endpoints", "supported_endpoints"]);
  if (features.some((word) => /chat|completion|responses/.test(word))) return true;
  const outputs = firstList(sections(row), ["output_modalities", "outputModalities", "output"]);
  if (outputs.length > 0 && !outputs.includes("text")) return false;
  const kinds = valuesAt([row], ["type", "task", "model_type", "modelType", "pipeline_tag"]);
  return !NOT_CHAT.test(first(kinds, normalizeOptionalString) ?? "") && !NOT_CHAT.test(id);
};

export const contextWindowOf = (row: Row): number | undefined =>
  first(valuesAt(sections(row), CONTEXT_KEYS), asPositiveSafeInteger);

const sharedPrefixLength = (left: string, right: string): number => {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length += 1;
  return length;
};

/** The known model with the most similar id, which is likely of the same family. */
const findRelative = (id: string, known: readonly ModelDefinitionConfig[]): ModelDefinitionConfig | undefined =>
  known
    .map((model) => ({ model, shared: sharedPrefixLength(id.toLowerCase(), model.id.toLowerCase()) }))
    .filter(({ shared }) => shared >= 4)
    .sort((left, right) => right.shared - left.shared)[0]?.model;

const describeUnknown = (row: Row, id: string, relative?: ModelDefinitionConfig): ModelDefinitionConfig => {
  const { capabilities, architecture, top_provider: topProvider, model_info: info } = row;
  const inputs = firstList([row, architecture, capabilities, info], ["input_modalities", "inputModalities", "input"]);
  const features = firstList([row, capabilities, info], ["features", "supported_parameters", "supportedParameters"]);
  const contextWindow = contextWindowOf(row) ?? relative?.contextWindow ?? 128_000;
  return definedFields({
    id,
    name: first(valuesAt([row], ["display_name", "displayName", "name"]), normalizeOptionalString) ?? id,
    api: relative?.api,
    reasoning:
      first(valuesAt([row], ["reasoning", "supports_reasoning", "supportsReasoning", "thinking"]), asBoolean) ??
      (features.some((word) => /reason|thinking/.test(word)) || REASONS.test(id) || relative?.reasoning === true),
    input: inputs.includes("image") ? ["text", "image"] : (relative?.input ?? ["text"]),
    // A relative's price says nothing about this model's.
    cost: { ...FREE },
    contextWindow,
    maxTokens:
      first(valuesAt([row, topProvider, capabilities, info], OUTPUT_LIMIT_KEYS), asPositiveSafeInteger) ??
      relative?.maxTokens ??
      Math.min(contextWindow, 8192),
    compat: relative?.compat,
    thinkingLevelMap: relative?.thinkingLevelMap,
  });
};

/** The chat models among `rows`, sorted by id. One that the plugin already lists keeps the plugin's description. */
export const projectChatModels = (
  rows: readonly unknown[],
  known: readonly ModelDefinitionConfig[],
  acceptUnknown?: AcceptUnknownModel,
): ModelDefinitionConfig[] => {
  const models = new Map<string, ModelDefinitionConfig>();
  for (const row of rows.filter(isRecord)) {
    const id = first(valuesAt([row], ["id", "model", "model_name", "modelName"]), normalizeOptionalString);
    if (!id || /[\s\p{Cc}]/u.test(id) || isWithdrawn(row) || !isChatModel(row, id)) continue;
    const listed = known.find((model) => model.id === id);
    if (listed)
      models.set(id, definedFields({ ...listed, contextWindow: listed.contextWindow ?? contextWindowOf(row) }));
    else if (acceptUnknown?.({ id, record: row }) ?? true) {
      models.set(id, describeUnknown(row, id, findRelative(id, known)));
    }
  }
  return [...models.values()].sort((left, right) => left.id.localeCompare(right.id));
};
