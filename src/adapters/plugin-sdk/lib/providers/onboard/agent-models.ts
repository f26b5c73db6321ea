/** Changes to `agents.defaults`. Each returns a new config, and leaves its input alone. */
import type { Open, OpenClawConfig } from "../../../../../domain/contract/values.js";
import { isRecord } from "../../../../../domain/data.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { keepFields, mapFields } from "../fields.js";
import { findProviderKey, normalizeModelId, normalizeModelRef } from "../model-ids.js";
import type { ModelDefinitionConfig, ModelProviderConfig } from "../types.js";

/** `agents.defaults.models`: settings by model reference. */
export type AgentModels = Record<string, Open>;

export type AgentModelAliasEntry = string | { modelRef: string; alias?: string };

export const withAgentDefaults = (config: OpenClawConfig, defaults: Open): OpenClawConfig => ({
  ...config,
  agents: { ...config.agents, defaults: { ...config.agents?.defaults, ...defaults } },
});

export const resolveAgentModelPrimaryValue = (model: unknown): string | undefined =>
  normalizeOptionalString(isRecord(model) ? model.primary : model);

export const resolveAgentModelFallbackValues = (model: unknown): string[] =>
  isRecord(model) && Array.isArray(model.fallbacks) ? model.fallbacks : [];

export const hasPrimaryModel = (config: OpenClawConfig): boolean =>
  resolveAgentModelPrimaryValue(config.agents?.defaults?.model) !== undefined;

/** Entries whose references turn out to name one model are merged, the later over the earlier. */
const normalizeAgentModels = (models: AgentModels = {}): AgentModels => {
  const merged = new Map<string, Open>();
  for (const [written, entry] of Object.entries(models)) {
    const ref = normalizeModelRef(written);
    const earlier = merged.get(ref);
    const params = earlier?.params && entry?.params && { params: { ...earlier.params, ...entry.params } };
    merged.set(ref, earlier ? { ...earlier, ...entry, ...params } : entry);
  }
  return Object.fromEntries(merged);
};

/** One row for each model, in the place of its first mention. */
export const normalizeModelRows = (
  providerId: string,
  rows: readonly ModelDefinitionConfig[],
): ModelDefinitionConfig[] => {
  const merged = new Map<string, ModelDefinitionConfig>();
  for (const row of rows) {
    const id = normalizeModelId(providerId, row.id);
    merged.set(id, { ...row, ...merged.get(id), id });
  }
  return [...merged.values()];
};

/** An alias that the user already gave a model stays. */
export const withAgentModelAliases = (
  existing: AgentModels | undefined,
  aliases: readonly AgentModelAliasEntry[],
): AgentModels => {
  const models = normalizeAgentModels(existing);
  for (const entry of aliases) {
    const { modelRef, alias } = typeof entry === "string" ? { modelRef: entry, alias: undefined } : entry;
    const ref = normalizeModelRef(modelRef);
    models[ref] = { ...models[ref], ...(alias && { alias: models[ref]?.alias ?? alias }) };
  }
  return models;
};

/** A value for `agents.defaults.model`, with a new primary and the config's fallbacks. */
export const selectModel = (config: OpenClawConfig, primary: string): Open => {
  const fallbacks = config.agents?.defaults?.model?.fallbacks;
  return {
    ...(Array.isArray(fallbacks) && { fallbacks: fallbacks.map(normalizeModelRef) }),
    primary: normalizeModelRef(primary),
  };
};

/** Replaces the primary model, and brings the config's other model ids up to date so that they still match it. */
export const applyAgentDefaultModelPrimary = (config: OpenClawConfig, primary: string): OpenClawConfig => {
  const models: AgentModels | undefined = config.agents?.defaults?.models;
  const providers: Record<string, ModelProviderConfig> | undefined = config.models?.providers;
  const next = withAgentDefaults(config, {
    model: selectModel(config, primary),
    ...(models && { models: normalizeAgentModels(models) }),
  });
  if (!providers) return next;
  const normalized = mapFields(providers, (provider, id) =>
    Array.isArray(provider.models) ? { ...provider, models: normalizeModelRows(id, provider.models) } : provider,
  );
  return { ...next, models: { ...config.models, providers: normalized } };
};

const withoutSignIn = ({ apiKey, auth, authHeader, headers, request, ...provider }: Open = {}): Open => {
  const transport = keepFields(request ?? {}, (key) => key !== "auth" && key !== "headers");
  return { ...provider, ...(Object.keys(transport).length > 0 && { request: transport }) };
};

/** Each given provider is laid over the user's own, less the way that it used to sign in. The user's other providers stay. */
export const applyOnboardAuthAgentModelsAndProviders = (
  config: OpenClawConfig,
  params: { agentModels: AgentModels; providers: Record<string, ModelProviderConfig> },
): OpenClawConfig => {
  const providers = { ...config.models?.providers };
  for (const [id, provider] of Object.entries(params.providers)) {
    const oldKey = findProviderKey(config, id) ?? id;
    const existing = withoutSignIn(providers[oldKey]);
    if (oldKey !== id) delete providers[oldKey];
    providers[id] = { ...existing, ...provider };
  }
  const models = normalizeAgentModels({ ...config.agents?.defaults?.models, ...params.agentModels });
  return {
    ...withAgentDefaults(config, { models }),
    models: { ...config.models, mode: config.models?.mode ?? "merge", providers },
  };
};

/** Lists a model under `agents.defaults.models`, both as it was written and in full. */
export const ensureModelAllowlistEntry = (params: {
  cfg: OpenClawConfig;
  modelRef: string;
  defaultProvider?: string;
}): OpenClawConfig => {
  const { cfg, defaultProvider = "openai" } = params;
  const written = params.modelRef.trim();
  if (!written) return cfg;
  const whole = normalizeModelRef(written.includes("/") ? written : `${defaultProvider}/${written}`);
  return withAgentDefaults(cfg, { models: { [written]: {}, [whole]: {}, ...cfg.agents?.defaults?.models } });
};

/** Replaces the primary model, as it is written, and keeps the fallbacks. */
export const applyProviderDefaultModel = (config: OpenClawConfig, primary: string): OpenClawConfig => {
  const fallbacks = config.agents?.defaults?.model?.fallbacks;
  return withAgentDefaults(config, { model: { ...(fallbacks && { fallbacks }), primary } });
};
