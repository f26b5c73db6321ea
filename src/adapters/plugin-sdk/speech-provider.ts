export { truncateUtf16Safe } from "./lib/coerce/strings.js";
export { MAX_AUDIO_BYTES } from "./lib/media/limits.js";
export * from "./lib/speech/openai-compatible.js";
export * from "./lib/speech/values.js";
export { retryAsync } from "./lib/timing/retry.js";
