import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { once } from "../../domain/once.js";
import { type ModelApi, ModelApis } from "../../services/ports/model-apis.js";

const lazy = (load: () => Promise<{ readonly api: ModelApi }>): Effect.Effect<ModelApi> =>
  Effect.promise(once(async () => (await load()).api));

export const modelApisLayer: Layer.Layer<ModelApis> = Layer.sync(
  ModelApis,
  () =>
    new Map([
      ["openai-completions", lazy(() => import("./apis/openai-completions.js"))],
      ["openai-responses", lazy(() => import("./apis/openai-responses.js"))],
      ["anthropic-messages", lazy(() => import("./apis/anthropic-messages.js"))],
      ["google-generative-ai", lazy(() => import("./apis/google-generative-ai.js"))],
      ["ollama", lazy(() => import("./apis/ollama.js"))],
    ]),
);
