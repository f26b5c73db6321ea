export type { ModelDefinitionConfig, ModelProviderConfig } from "./lib/providers/types.js";
