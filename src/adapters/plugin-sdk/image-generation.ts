export * from "./lib/generation/images.js";
