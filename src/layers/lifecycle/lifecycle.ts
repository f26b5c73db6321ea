import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Lifecycle } from "../../services/lifecycle.js";

export const lifecycleLayer = Layer.succeed(Lifecycle, {
  started: Effect.void,
  isStarted: () => true,
  serve: () => Effect.void,
  beginStop: () => Effect.void,
  stopping: () => undefined,
  requestRestart: () => false,
  restartRequested: Effect.never,
});
