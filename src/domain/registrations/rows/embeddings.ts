import type { EmbeddingApi } from "../../contract/embeddings.js";
import { inactive } from "../../inactive.js";
import { args, func, object, text } from "../../shape.js";
import { inContract, provider } from "../provider-row.js";
import { byId, mustDeclare, type Rows } from "../row.js";
import { mustHoldSlot } from "./memory.js";

export const embeddingRows: Rows<EmbeddingApi> = {
  registerEmbeddingProvider: {
    ...provider({ create: func }),
    gate: (owner, adapter) => mustDeclare(owner, "embeddingProviders", byId(adapter)),
    listedAs: "embeddingProviderIds",
    capability: "embedding",
    offeredBy: inContract("embeddingProviders"),
    inactive: inactive.providers,
  },
  registerMemoryEmbeddingProvider: {
    shape: args({ adapter: object({ id: text, create: func }) }),
    names: byId,
    gate: (owner, adapter) =>
      owner.kinds.includes("memory")
        ? mustHoldSlot(owner)
        : mustDeclare(owner, "memoryEmbeddingProviders", byId(adapter)),
    duplicate: "first-wins",
    inactive: inactive.memory,
    replacedBy: "registerEmbeddingProvider",
    offeredBy: inContract("memoryEmbeddingProviders"),
  },
};
