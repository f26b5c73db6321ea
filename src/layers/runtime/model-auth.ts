import * as Effect from "effect/Effect";
import type { ModelAuthRuntime } from "../../domain/contract/llm.js";
import { isText } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Models } from "../../services/turns/models.js";

const UNNAMED: Problem = {
  code: "request_invalid",
  message: "modelAuth: the provider must be named by a string.",
  fix: "Correct the plugin's call.",
};

/** `api.runtime.modelAuth`. As on OpenClaw, it is open to every plugin. */
export const makeModelAuthRuntime: Effect.Effect<ModelAuthRuntime, never, Models | RunningHost> = Effect.gen(
  function* () {
    const models = yield* Models;
    const { run } = yield* RunningHost;
    const authOf = (provider: unknown) => run(isText(provider) ? models.authOf(provider) : Effect.fail(UNNAMED));
    return {
      resolveApiKeyForProvider: (params) => authOf(params?.provider),
      getApiKeyForModel: (params) => authOf(params?.model?.provider),
      getRuntimeAuthForModel: async (params) => ({
        ...(await authOf(params?.model?.provider)),
        baseUrl: params.model.baseUrl,
      }),
    };
  },
);
