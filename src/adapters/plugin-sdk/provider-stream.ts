export * from "./lib/providers/discovery/openrouter.js";
export { isProxyReasoningUnsupported } from "./lib/providers/models/names.js";
export {
  createAnthropicToolPayloadCompatibilityWrapper,
  createOpenAIAnthropicToolPayloadCompatibilityWrapper,
} from "./lib/providers/stream/anthropic.js";
export * from "./lib/providers/stream/families.js";
export {
  createOpenAIFastModeWrapper,
  createOpenAIServiceTierWrapper,
  createOpenAITextVerbosityWrapper,
  resolveOpenAIFastMode,
  resolveOpenAIServiceTier,
  resolveOpenAITextVerbosity,
} from "./lib/providers/stream/openai.js";
export * from "./lib/providers/stream/proxies.js";
export * from "./provider-stream-shared.js";
