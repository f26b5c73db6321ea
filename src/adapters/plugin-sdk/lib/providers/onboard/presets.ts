/** A preset writes a provider and its aliases, and makes its model the primary only if the user has none. */
import type { OpenClawConfig } from "../../../../../domain/contract/values.js";
import type { ModelDefinitionConfig } from "../types.js";
import {
  type AgentModelAliasEntry,
  type AgentModels,
  applyAgentDefaultModelPrimary,
  hasPrimaryModel,
  withAgentDefaults,
  withAgentModelAliases,
} from "./agent-models.js";
import {
  applyProviderConfigWithDefaultModel,
  applyProviderConfigWithDefaultModels,
  applyProviderConfigWithModelCatalog,
  type ProviderConnection,
} from "./provider-config.js";

type Models = readonly ModelDefinitionConfig[];
type ModelSource = Models | (() => Models);
type Preset<Seed> = ProviderConnection & Seed & { aliases?: readonly AgentModelAliasEntry[]; primaryModelRef?: string };
type ApplyPreset<Seed> = (config: OpenClawConfig, params: Preset<Seed>) => OpenClawConfig;

interface CatalogSeed {
  catalogModels: ModelSource;
}

interface DefaultModelsSeed {
  defaultModels: ModelSource;
  defaultModelId?: string;
}

export interface ProviderOnboardPresetAppliers<Args extends unknown[]> {
  /** Leaves the primary model alone. */
  applyProviderConfig(config: OpenClawConfig, ...args: Args): OpenClawConfig;
  applyConfig(config: OpenClawConfig, ...args: Args): OpenClawConfig;
}

const preset =
  <Seed>(
    applyProvider: (config: OpenClawConfig, params: Preset<Seed> & { agentModels: AgentModels }) => OpenClawConfig,
  ): ApplyPreset<Seed> =>
  (config, params) => {
    const agentModels = withAgentModelAliases(config.agents?.defaults?.models, params.aliases ?? []);
    const next = applyProvider(config, { ...params, agentModels });
    if (!params.primaryModelRef || hasPrimaryModel(config)) return next;
    return applyAgentDefaultModelPrimary(next, params.primaryModelRef);
  };

const appliers =
  <Seed>(apply: ApplyPreset<Seed>) =>
  <Args extends unknown[]>(options: {
    primaryModelRef: string;
    /** With no result, the config is left as it is. */
    resolveParams(config: OpenClawConfig, ...args: Args): Preset<Seed> | null | undefined;
  }): ProviderOnboardPresetAppliers<Args> => {
    const applier =
      (primaryModelRef?: string) =>
      (config: OpenClawConfig, ...args: Args): OpenClawConfig => {
        const params = options.resolveParams(config, ...args);
        return params ? apply(config, { ...params, primaryModelRef }) : config;
      };
    return { applyProviderConfig: applier(), applyConfig: applier(options.primaryModelRef) };
  };

const modelsOf = (source: ModelSource): Models => (typeof source === "function" ? source() : source);

/** Only in `replace` mode does a saved config have to list the built-in models. */
const modelsToSave = (config: OpenClawConfig, source: ModelSource): Models =>
  config.models?.mode === "replace" ? structuredClone(modelsOf(source)) : [];

export const applyProviderConfigWithDefaultModelPreset = preset<{
  defaultModel: ModelDefinitionConfig;
  defaultModelId?: string;
}>(applyProviderConfigWithDefaultModel);

export const applyProviderConfigWithDefaultModelsPreset = preset<DefaultModelsSeed>((config, params) =>
  applyProviderConfigWithDefaultModels(config, { ...params, defaultModels: modelsOf(params.defaultModels) }),
);

export const applyProviderConfigWithModelCatalogPreset = preset<CatalogSeed>((config, params) =>
  applyProviderConfigWithModelCatalog(config, { ...params, catalogModels: modelsOf(params.catalogModels) }),
);

export const applyProviderConnectionConfig = preset<CatalogSeed>((config, params) =>
  applyProviderConfigWithModelCatalog(config, { ...params, catalogModels: modelsToSave(config, params.catalogModels) }),
);

const applyDefaultModelsConnection = preset<DefaultModelsSeed>((config, params) =>
  applyProviderConfigWithDefaultModels(config, {
    ...params,
    defaultModels: modelsToSave(config, params.defaultModels),
  }),
);

export const createDefaultModelPresetAppliers = appliers(applyProviderConfigWithDefaultModelPreset);
export const createDefaultModelsPresetAppliers = appliers(applyProviderConfigWithDefaultModelsPreset);
export const createModelCatalogPresetAppliers = appliers(applyProviderConfigWithModelCatalogPreset);
export const createProviderConnectionPresetAppliers = appliers(applyProviderConnectionConfig);
export const createDefaultModelsConnectionPresetAppliers = appliers(applyDefaultModelsConnection);

/** Writes no provider. Unlike the other presets, its `applyConfig` replaces the user's primary model. */
export const createAliasOnlyPresetAppliers = (params: {
  modelRef: string;
  alias: string;
}): ProviderOnboardPresetAppliers<[]> => {
  const applyProviderConfig = (config: OpenClawConfig): OpenClawConfig => {
    const models: AgentModels = config.agents?.defaults?.models ?? {};
    const entry = models[params.modelRef];
    return withAgentDefaults(config, {
      models: { ...models, [params.modelRef]: { ...entry, alias: entry?.alias ?? params.alias } },
    });
  };
  return {
    applyProviderConfig,
    applyConfig: (config) => applyAgentDefaultModelPrimary(applyProviderConfig(config), params.modelRef),
  };
};
