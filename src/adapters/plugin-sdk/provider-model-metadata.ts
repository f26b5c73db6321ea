export { findCatalogTemplate } from "./lib/providers/catalog/entries.js";
export { buildManifestModelProviderConfig } from "./lib/providers/catalog/manifest.js";
export { matchesExactOrPrefix, normalizeProviderId } from "./lib/providers/model-ids.js";
export { isGpt5ModelId, resolveMinimaxFastModelId } from "./lib/providers/models/names.js";
export {
  buildFamilyForwardCompatModel,
  buildFirstTemplateModel,
  DEFAULT_CONTEXT_TOKENS,
} from "./lib/providers/models/templates.js";
export { normalizeOpenAIServiceTier, supportsOpenAIResponsesFastMode } from "./lib/providers/stream/openai.js";
