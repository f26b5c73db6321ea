import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Prompts } from "../../services/prompts.js";

export const promptsLayer: Layer.Layer<Prompts> = Layer.succeed(Prompts, {
  system: ({ base = "You are a helpful assistant." }) => Effect.succeed(base),
});
