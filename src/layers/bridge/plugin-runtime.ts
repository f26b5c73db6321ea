import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import { secretsIn } from "../../domain/config/redaction.js";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import type { ConfigWriteResult, PluginRuntime } from "../../domain/contract/runtime.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, isRecord } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError, HostUnavailable } from "../../domain/errors.js";
import { notPortable } from "../../domain/registrations/row.js";
import { messageOf } from "../../domain/text.js";
import { Environment } from "../../services/environment.js";
import { HostConfig } from "../../services/host-config.js";
import { Processes } from "../../services/processes.js";
import { Reporter } from "../../services/reporter.js";
import type { Misses } from "./misses.js";
import { plainError } from "./plugin-call.js";

export type RuntimeMaker = (pluginId: string, misses: Misses, warn: (problem: Problem) => void) => PluginRuntime;

/** Makes `api.runtime`, for one plugin at a time. */
export const makeRuntimeMaker: Effect.Effect<RuntimeMaker, never, Environment | HostConfig | Processes | Reporter> =
  Effect.gen(function* () {
    const environment = yield* Environment;
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const processes = yield* Processes;
    const runPromise = Runtime.runPromise(yield* Effect.runtime<never>());

    const settle = async <A>(effect: Effect.Effect<A, unknown>): Promise<A> =>
      Either.getOrThrowWith(await runPromise(Effect.interruptible(Effect.either(effect))), (error) =>
        error instanceof ConfigError || error instanceof HostUnavailable ? plainError(error) : error,
      );

    const write = async (edit: (draft: OpenClawConfig) => Promise<OpenClawConfig>): Promise<ConfigWriteResult> => {
      const nextConfig = await settle(
        config.update((draft) => Effect.tryPromise({ try: () => edit(draft), catch: (thrown) => thrown })),
      );
      secretsIn(nextConfig).forEach(reporter.conceal);
      return { path: config.file ?? "", nextConfig };
    };
    const replace = (next: OpenClawConfig): Promise<ConfigWriteResult> =>
      write(async () => (isRecord(next) ? next : Promise.reject(new TypeError("The next config must be an object."))));

    return (pluginId, misses, warn) => {
      const removed = (name: string, successor: string): void =>
        warn(notPortable(`api.runtime.config.${name} has been removed.`, `Use api.runtime.config.${successor}.`));
      const { version, ...namespaces }: PluginRuntime = {
        version: PLUGIN_API_VERSION,
        config: {
          current: config.current,
          replaceConfigFile: ({ nextConfig }) => replace(nextConfig),
          mutateConfigFile: async ({ mutate }) => {
            let result: unknown;
            const written = await write(async (draft) => {
              result = await mutate(draft, {});
              return draft;
            });
            return { ...written, result: result as never };
          },
          loadConfig: () => {
            removed("loadConfig", "current");
            return copyData(config.current());
          },
          writeConfigFile: async (next) => {
            removed("writeConfigFile", "replaceConfigFile");
            await replace(next);
          },
        },
        logging: {
          shouldLogVerbose: () => reporter.verbose,
          getChildLogger: (bindings = {}) => {
            const labels = Object.values(bindings)
              .map(messageOf)
              .filter((label) => label !== pluginId);
            return reporter.loggerFor(pluginId, labels.length > 0 ? `(${labels.join(" ")}) ` : "");
          },
        },
        state: { resolveStateDir: () => environment.stateDir },
        system: {
          runCommandWithTimeout: (argv, options = {}) =>
            settle(processes.run(argv, typeof options === "number" ? { timeoutMs: options } : options)),
        },
        agent: {
          resolveAgentDir: (given, agentId) => config.foldersOf(agentId ?? "", given).agentDir,
          resolveAgentWorkspaceDir: (given, agentId) => config.foldersOf(agentId ?? "", given).workspaceDir,
        },
      };
      const watched = Object.entries(namespaces).map(([name, members]) => [
        name,
        misses.watch(members, `api.runtime.${name}`),
      ]);
      return misses.watch({ version, ...Object.fromEntries(watched) }, "api.runtime");
    };
  });
