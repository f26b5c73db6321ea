export const embeddingCodes = {
  embedding_provider_missing: [
    "No enabled plugin registers the embedding provider, or it declined to be created.",
    "Enable its plugin, or correct `memory.search.provider`.",
  ],
  embedding_provider_changed: [
    "The provider's plugin was reloaded, and now makes vectors that cannot be compared with its earlier ones.",
    "Create the provider again.",
  ],
  embedding_key_missing: [
    "The key or a header of an embedding endpoint is not set, or its secret cannot be read.",
    "Set the variable or the key that the message names.",
  ],
  embedding_invalid: [
    "A provider gave the wrong number of vectors, or malformed ones. None of them is used.",
    "Mend the provider, or choose another.",
  ],
  contract_embedding_law: [
    "An embedding provider broke a rule of count, order or dimensions.",
    "Give one vector for each text, in order, and all of one length.",
  ],
} as const;
