/** A model's `compat`: where its API departs from the wire format that it speaks. */
import type { Open } from "../../../../../domain/contract/values.js";
import { normalizeTrimmedStringList } from "../../coerce/lists.js";
import { resolveProviderRequestCapabilities } from "../requests/endpoints.js";
import type { ModelProviderConfig } from "../types.js";

const compatOf = (modelOrCompat: Open | undefined): Open =>
  (modelOrCompat && "compat" in modelOrCompat ? modelOrCompat.compat : modelOrCompat) ?? {};

export const hasToolSchemaProfile = (model: Open | undefined, profile: string): boolean =>
  compatOf(model).toolSchemaProfile === profile;

export const hasNativeWebSearchTool = (model: Open | undefined): boolean =>
  compatOf(model).nativeWebSearchTool === true;

export const resolveToolCallArgumentsEncoding = (model: Open | undefined): string | undefined =>
  compatOf(model).toolCallArgumentsEncoding;

export const resolveUnsupportedToolSchemaKeywords = (model: Open | undefined): ReadonlySet<string> =>
  new Set(normalizeTrimmedStringList(compatOf(model).unsupportedToolSchemaKeywords));

export const applyModelCompatPatch = <Model extends Open>(model: Model, patch: Open): Model => ({
  ...model,
  compat: { ...model.compat, ...patch },
});

/** Assumes little of a server that only imitates OpenAI. What the model says of itself stands. */
export const normalizeModelCompat = <Model extends Open>(model: Model): Model => {
  const { api, baseUrl } = model;
  if (!baseUrl) return model;
  // The Anthropic client adds the version itself.
  if (api === "anthropic-messages") return { ...model, baseUrl: baseUrl.replace(/\/v1\/?$/, "") };
  const route = resolveProviderRequestCapabilities(model);
  if (api !== "openai-completions" || route.endpointClass === "openai-public") return model;
  const supportsUsageInStreaming =
    route.endpointClass === "local" ||
    route.supportsNativeStreamingUsageCompat ||
    route.supportsOpenAICompletionsStreamingUsageCompat;
  const defaults = { supportsDeveloperRole: false, supportsUsageInStreaming, supportsStrictMode: false };
  return { ...model, compat: { ...defaults, ...model.compat } };
};

export const supportsNativeStreamingUsageCompat = (params: { providerId: string; baseUrl?: string }): boolean =>
  resolveProviderRequestCapabilities(params).supportsNativeStreamingUsageCompat;

export const applyProviderNativeStreamingUsageCompat = (params: {
  providerId: string;
  providerConfig: ModelProviderConfig;
}): ModelProviderConfig => {
  const { providerId, providerConfig: config } = params;
  if (!config.models?.length || !supportsNativeStreamingUsageCompat({ providerId, ...config })) return config;
  const models = config.models.map((model) =>
    applyModelCompatPatch(model, { supportsUsageInStreaming: model.compat?.supportsUsageInStreaming ?? true }),
  );
  return { ...config, models };
};
