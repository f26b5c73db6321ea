import * as Effect from "effect/Effect";
import type { RealtimeOperations } from "../groups/realtime.js";
import type { Handlers } from "../handler.js";

export const realtimeHandlers: Effect.Effect<Handlers<typeof RealtimeOperations>> = Effect.succeed({});
