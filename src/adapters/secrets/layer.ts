import * as Effect from "effect/Effect";
import type * as Layer from "effect/Layer";
import type { Environment } from "../../services/ports/environment.js";
import type { Secrets } from "../../services/ports/secrets.js";
import { secretsFrom } from "./resolve.js";

/** The platform's file system and processes take long to load, and most hosts never need them here. */
const onNode = Effect.promise(() => import("./node.js"));

export const secretsLayer: Layer.Layer<Secrets, never, Environment> = secretsFrom((...request) =>
  Effect.flatMap(onNode, ({ resolveOnNode }) => resolveOnNode(...request)),
);
