export * from "./lib/generation/images.js";
export * from "./lib/generation/openai-compatible-images.js";
