import * as Effect from "effect/Effect";
import type { AuthHost } from "../../../domain/contract/model-auth.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { ModelAuth } from "../../../services/turns/model-auth.js";
import { agentAt, makeModelAuthRuntime } from "../model-auth.js";

export const makeAuthHost: Effect.Effect<AuthHost, never, HostConfig | ModelAuth | Reporter | RunningHost> = Effect.gen(
  function* () {
    const { accounts, names, profiles } = yield* ModelAuth;
    const config = yield* HostConfig;
    const { call, callSync, run } = yield* RunningHost;
    return {
      ...(yield* makeModelAuthRuntime),
      names,
      config: config.current,
      conceal: (yield* Reporter).conceal,
      defaultAgentDir: () => config.foldersOf(config.roster.defaultId).agentDir,
      read: (agentDir, scope) => {
        const agentId = agentAt(config, agentDir);
        return scope === "own" ? callSync(profiles.own(agentId)) : callSync(profiles.visible(agentId)).store;
      },
      update: (agentDir, updater) => run(profiles.update(agentAt(config, agentDir), updater)),
      updateSync: (agentDir, updater) => callSync(profiles.update(agentAt(config, agentDir), updater)),
      login: (options) =>
        call(
          Effect.flatMap(accounts, ({ login }) => login(options)),
          options.signal,
        ),
    };
  },
);
