export * from "./lib/embeddings/adapter.js";
