import * as Effect from "effect/Effect";
import type { ModelAuthRuntime } from "../../domain/contract/llm.js";
import type { Open } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { type KeyQuery, ModelAuth } from "../../services/turns/model-auth.js";

const UNNAMED: Problem = {
  code: "request_invalid",
  message: "modelAuth: the provider must be named by a string.",
  fix: "Correct the plugin's call.",
};

/** Plugins name an agent by its folder. One that is no agent's stands for itself, and so has a store of its own. */
export const agentAt = (config: HostConfig["Type"], agentDir: unknown): string => {
  const { agents, defaultId } = config.roster;
  if (!isText(agentDir)) return defaultId;
  const folder = agentDir.replace(/(?<![\\/])[\\/]+$/, "");
  const ids = [defaultId, ...agents.keys(), ...folder.split(/[\\/]/).slice(-2, -1)];
  return ids.find((id) => config.foldersOf(id).agentDir === folder) ?? folder;
};

/** `api.runtime.modelAuth`. As on OpenClaw, it is open to every plugin. */
export const makeModelAuthRuntime: Effect.Effect<ModelAuthRuntime, never, HostConfig | ModelAuth | RunningHost> =
  Effect.gen(function* () {
    const auth = yield* ModelAuth;
    const config = yield* HostConfig;
    const { run } = yield* RunningHost;
    const ask = <A>(
      provider: unknown,
      params: Open,
      look: (id: string, query: KeyQuery) => Effect.Effect<A, Problem>,
    ) => {
      if (!isText(provider)) return run(Effect.fail(UNNAMED));
      const query = { agentId: agentAt(config, params.agentDir), profileId: [params.profileId].find(isText) };
      return run(look(provider, query), params.signal);
    };
    return {
      resolveApiKeyForProvider: (params) => ask(params?.provider, params, auth.authOf),
      getApiKeyForModel: (params) => ask(params?.model?.provider, params, auth.authOf),
      getRuntimeAuthForModel: (params) =>
        ask(params?.model?.provider, params, (_id, query) => auth.runtimeAuthOf(params.model, query)),
    };
  });
