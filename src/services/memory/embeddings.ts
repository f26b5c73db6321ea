import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { EmbeddingHost } from "../../domain/contract/embeddings.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

/** Plugins' embedding providers, for the plugins that use them. What is embedded, and where it is kept, is up to those. */
export class Embeddings extends Context.Tag("chela/Embeddings")<
  Embeddings,
  {
    readonly list: EmbeddingHost["list"];
    /** What it gives outlives a reload of the provider's plugin, and is closed with the host if not before. */
    readonly open: (
      ...request: Parameters<EmbeddingHost["open"]>
    ) => Effect.Effect<Awaited<ReturnType<EmbeddingHost["open"]>>, Problem>;
  }
>() {}
