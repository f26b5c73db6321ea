import type { EmbeddingProviderAdapter } from "../../../../domain/contract/embeddings.js";

export const OPENAI_COMPATIBLE = "openai-compatible";

/** The providers that need no plugin, and their base URLs. */
export const BUILT_IN: ReadonlyMap<string, string> = new Map([
  [OPENAI_COMPATIBLE, ""],
  ["openai", "https://api.openai.com/v1"],
]);

/** `id` is one of `BUILT_IN`, or of `models.providers`. The HTTP client is loaded only when one is created. */
export const builtInAdapter = (id: string): EmbeddingProviderAdapter => ({
  id,
  defaultModel: "text-embedding-3-small",
  transport: "remote",
  create: async (options) => {
    const { createRemoteEmbeddingProvider, resolveRemoteEmbeddingClient } = await import("./remote.js");
    const { dimensions, inputType, queryInputType = inputType, documentInputType = inputType } = options;
    const normalizeModel = (model: string): string => (model.startsWith(`${id}/`) ? model.slice(id.length + 1) : model);
    const client = await resolveRemoteEmbeddingClient({
      provider: id,
      options,
      defaultBaseUrl: BUILT_IN.get(id) ?? "",
      normalizeModel,
      keyless: true,
    });
    const provider = createRemoteEmbeddingProvider({
      id,
      client,
      errorPrefix: "POST /embeddings",
      buildRequestFields: (kind) => ({ dimensions, input_type: kind === "query" ? queryInputType : documentInputType }),
    });
    const cacheKeyData = { baseUrl: client.baseUrl.replace(/(?<!\/)\/+$/, ""), documentInputType };
    return { provider: { ...provider, dimensions }, runtime: { id, cacheKeyData } };
  },
});
