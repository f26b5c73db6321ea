import * as Effect from "effect/Effect";
import type { EmbeddingHost } from "../../../domain/contract/embeddings.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { Embeddings } from "../../../services/memory/embeddings.js";

export const makeEmbeddingHost: Effect.Effect<EmbeddingHost, never, RunningHost> = Effect.map(
  RunningHost,
  (running) => ({
    list: () => running.built(Embeddings)?.list() ?? [],
    open: (adapter, options) => running.call(Effect.flatMap(Embeddings, ({ open }) => open(adapter, options))),
  }),
);
