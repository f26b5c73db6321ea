export { createDeepSeekV4OpenAICompatibleThinkingWrapper } from "./lib/providers/stream/deepseek-thinking.js";
export {
  composeProviderStreamWrappers,
  createPayloadPatchStreamWrapper,
  streamWithPayloadPatch,
} from "./lib/providers/stream/payload-patch.js";
