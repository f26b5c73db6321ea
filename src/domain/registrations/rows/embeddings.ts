import type { EmbeddingApi } from "../../contract/embeddings.js";
import { args, func, object, text } from "../../shape.js";
import { inContract, provider } from "../provider-row.js";
import { byId, mustDeclare, type Rows } from "../row.js";
import { mustHoldSlot } from "./memory.js";

/** Of two providers with one id, the first method's is used. */
export const EMBEDDING_METHODS = ["registerEmbeddingProvider", "registerMemoryEmbeddingProvider"] as const;

export const embeddingRows: Rows<EmbeddingApi> = {
  registerEmbeddingProvider: {
    ...provider({ create: func }),
    gate: (owner, adapter) => mustDeclare(owner, "embeddingProviders", byId(adapter)),
    listedAs: "embeddingProviderIds",
    capability: "embedding",
    offeredBy: inContract("embeddingProviders"),
  },
  registerMemoryEmbeddingProvider: {
    shape: args({ adapter: object({ id: text, create: func }) }),
    names: byId,
    gate: (owner, adapter) =>
      owner.kinds.includes("memory")
        ? mustHoldSlot(owner)
        : mustDeclare(owner, "memoryEmbeddingProviders", byId(adapter)),
    duplicate: "first-wins",
    replacedBy: "registerEmbeddingProvider",
    offeredBy: inContract("memoryEmbeddingProviders"),
  },
};
