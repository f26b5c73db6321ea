export type {
  EmbeddingBatchChunk,
  EmbeddingBatchOptions,
  EmbeddingProviderBatchRuntime,
} from "../../domain/contract/embeddings.js";
