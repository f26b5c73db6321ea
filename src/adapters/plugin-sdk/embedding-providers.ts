export type {
  EmbeddingInput,
  EmbeddingProvider,
  EmbeddingProviderAdapter,
  EmbeddingProviderCallOptions,
  EmbeddingProviderCreateOptions,
  EmbeddingProviderCreateResult,
  EmbeddingProviderRuntime,
  HostedEmbeddingProvider,
} from "../../domain/contract/embeddings.js";
export { getEmbeddingProvider, listEmbeddingProviders } from "./lib/embeddings/registry.js";
