export * from "./claude-model-runtime.js";
export { matchesExactOrPrefix, normalizeGooglePreviewModelId, normalizeProviderId } from "./lib/providers/model-ids.js";
export {
  bindsClaudeThinkingPrefix,
  isClaudeAdaptiveThinkingDefaultModelId,
  requiresClaudeDefaultSampling,
  resolveClaudeNativeThinkingLevelMap,
  supportsClaude1MContext,
  supportsClaudeNativeMaxEffort,
  supportsClaudeNativeXhighEffort,
} from "./lib/providers/models/claude.js";
export {
  applyModelCompatPatch,
  hasNativeWebSearchTool,
  hasToolSchemaProfile,
  normalizeModelCompat,
  resolveToolCallArgumentsEncoding,
  resolveUnsupportedToolSchemaKeywords,
} from "./lib/providers/models/compat.js";
export {
  isCloudModelRef,
  isGpt5ModelId,
  isProxyReasoningUnsupported as isProxyReasoningUnsupportedModelHint,
  normalizeAntigravityPreviewModelId,
  selectPreferredLocalModelId,
} from "./lib/providers/models/names.js";
export { modelCostsEqual } from "./lib/providers/models/pricing.js";
export {
  cloneFirstTemplateModel,
  DEFAULT_CONTEXT_TOKENS,
  resolveFamilyForwardCompatModel,
} from "./lib/providers/models/templates.js";
export * from "./lib/providers/replay/families.js";
export * from "./lib/providers/replay/policies.js";
export { resolveProviderEndpoint } from "./lib/providers/requests/endpoints.js";
export * from "./lib/providers/self-hosted/define-entry.js";
export { createMoonshotThinkingWrapper, resolveMoonshotThinkingType } from "./lib/providers/stream/moonshot.js";
export { parseModelRef } from "./model-ref-parse.js";
