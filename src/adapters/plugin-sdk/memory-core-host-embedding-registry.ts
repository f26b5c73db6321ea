export {
  listEmbeddingProviders as listMemoryEmbeddingProviders,
  listEmbeddingProviders as listRegisteredMemoryEmbeddingProviderAdapters,
} from "./lib/embeddings/registry.js";

export const DEFAULT_LOCAL_MODEL = "hf:ggml-org/embeddinggemma-300m-qat-q8_0-GGUF/embeddinggemma-300m-qat-Q8_0.gguf";
