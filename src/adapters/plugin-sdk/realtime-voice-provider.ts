import { CONSULT_TOOL_NAME, VOICE_FORMATS } from "../../domain/contract/realtime-settings.js";

export { truncateUtf16Safe } from "./lib/coerce/strings.js";
export {
  coerceErrorMessage,
  extractErrorCode,
  readErrorName,
  toErrorObject,
  toStringifiedError,
} from "./lib/errors/inspect.js";
export { canonicalizeBase64 } from "./lib/media/base64.js";
export * from "./lib/realtime/audio-queue.js";
export * from "./lib/realtime/openai-dialect.js";
export * from "./lib/realtime/output-activity.js";
export * from "./lib/realtime/pcm.js";
export { sleepWithAbort } from "./lib/timing/wait.js";
export { rawDataToString } from "./lib/webhooks/body.js";

export const REALTIME_VOICE_AGENT_CONSULT_TOOL_NAME = CONSULT_TOOL_NAME;
export const REALTIME_VOICE_AUDIO_FORMAT_G711_ULAW_8KHZ = { ...VOICE_FORMATS.g711_ulaw };
export const REALTIME_VOICE_AUDIO_FORMAT_PCM16_24KHZ = { ...VOICE_FORMATS.pcm16 };
