import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { Realtime } from "../../services/capabilities/realtime.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { SwitchboardNeeds } from "./switchboard.js";

export const realtimeLayer: Layer.Layer<Realtime, never, Exclude<SwitchboardNeeds, Scope.Scope>> = Layer.scoped(
  Realtime,
  Effect.map(
    onFirstUse(
      () => import("./workings.js"),
      ({ makeRealtime }) => makeRealtime,
    ),
    (workings) => ({
      catalog: Effect.flatMap(workings, ({ catalog }) => catalog),
      sources: Effect.flatMap(workings, ({ sources }) => sources),
      transcribe: (options) => Effect.flatMap(workings, ({ transcribe }) => transcribe(options)),
      converse: (options) => Effect.flatMap(workings, ({ converse }) => converse(options)),
      capture: (options) => Effect.flatMap(workings, ({ capture }) => capture(options)),
      importTranscript: (options) => Effect.flatMap(workings, ({ importTranscript }) => importTranscript(options)),
    }),
  ),
);
