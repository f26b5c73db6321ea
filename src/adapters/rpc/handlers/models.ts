import * as Effect from "effect/Effect";
import type { ModelOperations } from "../groups/models.js";
import type { Handlers } from "../handler.js";

export const modelHandlers: Effect.Effect<Handlers<typeof ModelOperations>> = Effect.succeed({});
