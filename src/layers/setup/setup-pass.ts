import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { SetupPass } from "../../services/setup-pass.js";

export const setupPassLayer = Layer.succeed(SetupPass, { run: Effect.succeed });
