export { resolveAnthropicThinkingEffort } from "./lib/providers/models/claude.js";
export * from "./lib/providers/models/gemini.js";
export {
  applyAnthropicRefusal,
  createAnthropicThinkingPrefillPayloadWrapper,
  isAnthropicOAuthApiKey,
  projectCopilotRequestFacts,
  stripTrailingAnthropicAssistantPrefillWhenThinking,
} from "./lib/providers/stream/anthropic.js";
export {
  applyAnthropicEphemeralCacheControlMarkers,
  applyCompletionsAnthropicCacheControl,
} from "./lib/providers/stream/cache-marks.js";
export * from "./lib/providers/stream/completions.js";
export { createToolStreamWrapper as createZaiToolStreamWrapper } from "./lib/providers/stream/completions.js";
export { createDeepSeekV4OpenAICompatibleThinkingWrapper } from "./lib/providers/stream/deepseek-thinking.js";
export * from "./lib/providers/stream/google.js";
export * from "./lib/providers/stream/moonshot.js";
export {
  composeProviderStreamWrappers,
  createPayloadPatchStreamWrapper,
  streamWithPayloadPatch,
} from "./lib/providers/stream/payload-patch.js";
export {
  createDeferredEventBuffer,
  createThinkingOnlyFinalTextWrapper,
  notifyLlmRequestActivity,
  onLlmRequestActivity,
} from "./lib/providers/stream/relay.js";
export * from "./lib/providers/stream/written-calls.js";
