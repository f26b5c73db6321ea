/** OpenRouter, and the gateways that imitate it. */
import type { Open } from "../../../../../domain/contract/values.js";
import { lowered } from "../../../../../domain/data.js";
import { parseBooleanValue } from "../../coerce/booleans.js";
import { clampInt } from "../../coerce/bounds.js";
import { parseStrictFiniteNumber } from "../../coerce/numbers.js";
import { currentEnv } from "../../files/home.js";
import { resolveProviderEndpoint } from "../requests/endpoints.js";
import type { StreamFn } from "../types.js";
import { applyCompletionsAnthropicCacheControl, markFor } from "./cache-marks.js";
import { normalizeOpenAICompatibleReasoningPayload } from "./completions.js";
import { createPayloadPatchStreamWrapper, paramOf, withHeaders } from "./payload-patch.js";

const isOpenRouter = ({ provider, baseUrl }: Open): boolean =>
  baseUrl ? resolveProviderEndpoint(baseUrl).endpointClass === "openrouter" : lowered(provider) === "openrouter";

const withReasoning = (baseStreamFn: StreamFn | undefined, thinkingLevel: string | undefined): StreamFn =>
  createPayloadPatchStreamWrapper(baseStreamFn, ({ payload }) =>
    normalizeOpenAICompatibleReasoningPayload(payload, thinkingLevel),
  );

const responseCacheHeaders = (params: Open | undefined): Record<string, string> => {
  const clears = parseBooleanValue(paramOf(params, "responseCacheClear"));
  const isOn = parseBooleanValue(paramOf(params, "responseCache")) ?? (clears || undefined);
  if (!isOn) return isOn === false ? { "X-OpenRouter-Cache": "false" } : {};
  const ttl = parseStrictFiniteNumber(
    paramOf(params, "responseCacheTtlSeconds") ?? paramOf(params, "responseCacheTtl"),
  );
  return {
    "X-OpenRouter-Cache": "true",
    ...(ttl !== undefined && { "X-OpenRouter-Cache-TTL": String(clampInt(ttl, 1, 86_400)) }),
    ...(clears && { "X-OpenRouter-Cache-Clear": "true" }),
  };
};

export const createOpenRouterWrapper = (
  baseStreamFn: StreamFn | undefined,
  thinkingLevel?: string,
  extraParams?: Open,
): StreamFn =>
  withHeaders(withReasoning(baseStreamFn, thinkingLevel), (model) =>
    isOpenRouter(model) ? responseCacheHeaders(extraParams) : {},
  );

export const createKilocodeWrapper = (baseStreamFn: StreamFn | undefined, thinkingLevel?: string): StreamFn =>
  withHeaders(withReasoning(baseStreamFn, thinkingLevel), () => ({
    "X-KILOCODE-FEATURE": currentEnv().KILOCODE_FEATURE?.trim() || "chela",
  }));

/** Turns on prompt caching for Claude on OpenRouter. */
export const createOpenRouterSystemCacheWrapper = (baseStreamFn: StreamFn | undefined, extraParams?: Open): StreamFn =>
  createPayloadPatchStreamWrapper(
    baseStreamFn,
    ({ payload, options }) =>
      applyCompletionsAnthropicCacheControl(payload, markFor(options?.cacheRetention ?? extraParams?.cacheRetention)),
    { shouldPatch: ({ model }) => isOpenRouter(model) && lowered(model.id).startsWith("anthropic/") },
  );
