import * as Effect from "effect/Effect";
import type { RealtimeHost } from "../../domain/contract/realtime.js";

export const makeRealtimeHost: Effect.Effect<RealtimeHost> = Effect.succeed({});
