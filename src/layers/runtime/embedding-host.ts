import * as Effect from "effect/Effect";
import type { EmbeddingHost } from "../../domain/contract/embeddings.js";

export const makeEmbeddingHost: Effect.Effect<EmbeddingHost> = Effect.succeed({});
