export const embeddingsSubpaths = {
  "embedding-provider-adapter": "private",
  "embedding-provider-runtime-contract": "public",
  "embedding-providers": "private",
  "memory-core-host-embedding-registry": "private",
  "memory-core-host-engine-embeddings": "private",
  "memory-core-host-engine-foundation": "public",
  "memory-core-host-secret": "private",
} as const;
