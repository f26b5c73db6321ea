export { normalizeOptionalLowercaseString as normalizeSpeechProviderId } from "./lib/coerce/strings.js";
export {
  normalizeTtsAutoMode,
  resolveEffectiveTtsConfig,
  type TtsConfigResolutionContext,
} from "./lib/speech/settings.js";
