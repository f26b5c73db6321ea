import * as Effect from "effect/Effect";
import type { MemoryHost } from "../../domain/contract/memory.js";

export const makeMemoryHost: Effect.Effect<MemoryHost> = Effect.succeed({});
