export type { ProviderRuntimeModel } from "../../domain/contract/provider-hooks.js";
export type { ModelDefinitionConfig, ModelProviderConfig } from "./lib/providers/types.js";
