import * as Effect from "effect/Effect";
import type { InstallOperations } from "../groups/installs.js";
import type { Handlers } from "../handler.js";

export const installHandlers: Effect.Effect<Handlers<typeof InstallOperations>> = Effect.succeed({});
