import * as Effect from "effect/Effect";
import { secretsIn } from "../../domain/config/redaction.js";
import type { ConfigWriteResult, PluginRuntime } from "../../domain/contract/runtime.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, isRecord } from "../../domain/data.js";
import { notPortable } from "../../domain/plugins/gaps.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import type { RuntimeUser } from "./user.js";

/** `api.runtime.config`. */
export const makeConfigRuntime: Effect.Effect<
  (user: RuntimeUser) => PluginRuntime["config"],
  never,
  HostConfig | Reporter | RunningHost
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const reporter = yield* Reporter;
  const { run } = yield* RunningHost;

  const write = async (edit: (draft: OpenClawConfig) => Promise<OpenClawConfig>): Promise<ConfigWriteResult> => {
    const nextConfig = await run(config.update((draft) => Effect.promise(() => edit(draft))));
    secretsIn(nextConfig).forEach(reporter.conceal);
    return { path: config.file ?? "", nextConfig };
  };
  const replace = (next: OpenClawConfig): Promise<ConfigWriteResult> =>
    write(async () => (isRecord(next) ? next : Promise.reject(new TypeError("The next config must be an object."))));

  return ({ warn }) => {
    const removed = (name: string, successor: string): void =>
      warn(
        notPortable(
          "config-methods",
          `api.runtime.config.${name} has been removed.`,
          `Use api.runtime.config.${successor}.`,
        ),
      );
    return {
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
    };
  };
});
