export type { MediaUnderstandingProviderPlugin as MediaUnderstandingProvider } from "../../domain/contract/capabilities.js";
export {
  type AudioTranscriptionRequest,
  buildOpenAiCompatibleVideoRequestBody,
  coerceOpenAiCompatibleVideoText,
  describeOpenAiCompatibleVideo,
  type MediaDescription as AudioTranscriptionResult,
  type MediaDescription as VideoDescriptionResult,
  type MediaRequest as VideoDescriptionRequest,
  resolveMediaUnderstandingString,
  transcribeOpenAiCompatibleAudio,
} from "./lib/understanding/openai-compatible.js";
