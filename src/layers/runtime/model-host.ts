import * as Effect from "effect/Effect";
import type { ModelHost } from "../../domain/contract/model-providers.js";

export const makeModelHost: Effect.Effect<ModelHost> = Effect.succeed({});
