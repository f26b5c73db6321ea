/** Writes one member of `models.providers`. The rows that the user wrote come first, and are never replaced. */
import type { OpenClawConfig } from "../../../../../domain/contract/values.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { findConfiguredProvider } from "../model-ids.js";
import type { ModelDefinitionConfig } from "../types.js";
import { type AgentModels, applyOnboardAuthAgentModelsAndProviders, normalizeModelRows } from "./agent-models.js";

type Models = readonly ModelDefinitionConfig[];

export interface ProviderConnection {
  providerId: string;
  api: string;
  baseUrl: string;
}

type ProviderParams<Seed> = ProviderConnection & { agentModels: AgentModels } & Seed;

const applyProvider = (
  config: OpenClawConfig,
  { providerId, api, baseUrl, agentModels }: ProviderParams<unknown>,
  chooseModels: (authored: Models, isNew: (model: { id?: string }) => boolean) => Models,
): OpenClawConfig => {
  const { apiKey: oldKey, ...existing } = findConfiguredProvider(config, providerId) ?? {};
  const authored = normalizeModelRows(providerId, Array.isArray(existing.models) ? existing.models : []);
  const chosen = chooseModels(authored, ({ id }) => !authored.some((model) => model.id === id));
  const apiKey = normalizeOptionalString(oldKey);
  const models = normalizeModelRows(providerId, chosen);
  return applyOnboardAuthAgentModelsAndProviders(config, {
    agentModels,
    providers: { [providerId]: { ...existing, baseUrl, api, ...(apiKey && { apiKey }), models } },
  });
};

/** Adds each catalog model that the provider lacks. */
export const applyProviderConfigWithModelCatalog = (
  config: OpenClawConfig,
  params: ProviderParams<{ catalogModels: Models }>,
): OpenClawConfig =>
  applyProvider(config, params, (authored, isNew) => [...authored, ...params.catalogModels.filter(isNew)]);

/** Adds the default models only if the provider lacks `defaultModelId`, which is otherwise the first one's. */
export const applyProviderConfigWithDefaultModels = (
  config: OpenClawConfig,
  params: ProviderParams<{ defaultModels: Models; defaultModelId?: string }>,
): OpenClawConfig =>
  applyProvider(config, params, (authored, isNew) =>
    isNew({ id: params.defaultModelId ?? params.defaultModels[0]?.id })
      ? [...authored, ...params.defaultModels]
      : authored,
  );

export const applyProviderConfigWithDefaultModel = (
  config: OpenClawConfig,
  params: ProviderParams<{ defaultModel: ModelDefinitionConfig; defaultModelId?: string }>,
): OpenClawConfig => applyProviderConfigWithDefaultModels(config, { ...params, defaultModels: [params.defaultModel] });
