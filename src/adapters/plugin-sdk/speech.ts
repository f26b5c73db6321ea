export * from "./lib/speech/openai-compatible.js";
export * from "./speech-core.js";
