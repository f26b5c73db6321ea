import * as Effect from "effect/Effect";
import type { CapabilityOperations } from "../groups/capabilities.js";
import type { Handlers } from "../handler.js";

export const capabilityHandlers: Effect.Effect<Handlers<typeof CapabilityOperations>> = Effect.succeed({});
