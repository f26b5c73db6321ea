import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Replicas } from "../../services/host/replicas.js";
import type { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";

const nothing = (): void => {};

const ALONE: Replicas["Type"] = {
  isShared: false,
  id: () => "",
  others: () => [],
  isUp: () => true,
  tell: nothing,
  hear: nothing,
  ask: () => Effect.succeed([]),
  answer: nothing,
  watch: () => nothing,
};

export const replicasLayer: Layer.Layer<Replicas, never, Reporter | Storage> = Layer.scoped(
  Replicas,
  Effect.flatMap(Storage, ({ link }) =>
    link
      ? Effect.flatMap(
          Effect.promise(() => import("./exchange.js")),
          ({ makeExchange }) => makeExchange(link),
        )
      : Effect.succeed(ALONE),
  ),
);
