export type { MediaUnderstandingProviderPlugin as MediaUnderstandingProvider } from "../../domain/contract/capabilities.js";
export type { ImagesDescriptionRequest } from "../../domain/contract/realtime.js";
export {
  type AudioTranscriptionRequest,
  buildOpenAiCompatibleVideoRequestBody,
  coerceOpenAiCompatibleVideoText,
  describeOpenAiCompatibleVideo,
  type MediaDescription as AudioTranscriptionResult,
  type MediaDescription as ImageDescriptionResult,
  type MediaDescription as ImagesDescriptionResult,
  type MediaDescription as VideoDescriptionResult,
  type MediaRequest as VideoDescriptionRequest,
  resolveMediaUnderstandingString,
  transcribeOpenAiCompatibleAudio,
} from "./lib/understanding/openai-compatible.js";
export * from "./lib/understanding/with-model.js";
