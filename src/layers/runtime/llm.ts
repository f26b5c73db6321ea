import * as Effect from "effect/Effect";
import type { LlmCompleteParams, LlmRuntime } from "../../domain/contract/llm.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Models } from "../../services/turns/models.js";
import type { RuntimeUser } from "./user.js";

const rules = Effect.promise(() => import("../../domain/models/completion.js"));

export const tooSlow = (timeoutMs: number, option: string): Problem => ({
  code: "model_stalled",
  message: `The completion took more than ${timeoutMs} ms.`,
  fix: `Raise ${option}.`,
});

export const unloading = ({ onEnd }: RuntimeUser): Effect.Effect<never, Problem> =>
  Effect.async((resume) => Effect.sync(onEnd(() => resume(new HostUnavailable("plugin_unloaded")))));

/** `api.runtime.llm`. A completion has no session and no tools, fires no hook, and ends with its plugin. */
export const makeLlmRuntime: Effect.Effect<
  (user: RuntimeUser) => LlmRuntime,
  never,
  HostConfig | Models | RunningHost
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const models = yield* Models;
  const { run } = yield* RunningHost;

  const complete = Effect.fnUntraced(function* ({ id, plugin }: RuntimeUser, params: LlmCompleteParams) {
    const { choiceFor, grantedChain, requestFor, resultOf } = yield* rules;
    const choice = yield* choiceFor(plugin, config.roster, params);
    const chain = yield* grantedChain(plugin, choice, yield* models.resolve(choice));
    const duration = params.execution?.timeoutMs;
    const asking = models.complete(chain, requestFor(params));
    const answer = yield* duration
      ? Effect.timeoutFail(asking, { duration, onTimeout: () => tooSlow(duration, "execution.timeoutMs") })
      : asking;
    return resultOf(answer, { agentId: choice.agentId, pluginId: id, purpose: params.purpose });
  });

  return (user) => ({
    complete: (params) => run(Effect.raceFirst(unloading(user), complete(user, params)), params?.signal),
  });
});
