import * as Effect from "effect/Effect";
import type { CapabilityRuntime } from "../../domain/contract/capabilities.js";
import type { RuntimeUser } from "./user.js";

export const makeCapabilityRuntime: Effect.Effect<(user: RuntimeUser) => CapabilityRuntime> = Effect.succeed(
  () => ({}),
);
