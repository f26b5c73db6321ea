import * as Effect from "effect/Effect";
import type { AuthHost } from "../../domain/contract/model-auth.js";

export const makeAuthHost: Effect.Effect<AuthHost> = Effect.succeed({});
