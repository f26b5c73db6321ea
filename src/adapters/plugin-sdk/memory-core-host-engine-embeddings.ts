export * from "./lib/embeddings/adapter.js";
export * from "./lib/embeddings/batch-groups.js";
export * from "./lib/embeddings/batch-jobs.js";
export * from "./lib/embeddings/http.js";
export * from "./lib/embeddings/inputs.js";
export { getEmbeddingProvider as getMemoryEmbeddingProvider } from "./lib/embeddings/registry.js";
export * from "./lib/embeddings/remote.js";
export * from "./memory-core-host-embedding-registry.js";
