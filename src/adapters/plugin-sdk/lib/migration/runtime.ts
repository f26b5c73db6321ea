import type { MigrationProviderContext } from "../../../../domain/contract/maintenance.js";
import type { ConfigWriteResult, PluginRuntime } from "../../../../domain/contract/runtime.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";

export interface PlannedMigrationTargets {
  workspaceDir: string;
  stateDir: string;
  agentDir: string;
}

const defaultAgentId = ({ agents }: OpenClawConfig): string => {
  const entries = Object.entries<object>(agents?.entries ?? {}).map(([id, agent]) => ({ ...agent, id }));
  const all: ReadonlyArray<{ id?: string; default?: boolean }> = [...(agents?.list ?? []), ...entries];
  return (all.find((agent) => agent.default) ?? all[0])?.id ?? "main";
};

/** The folders of the agent that is imported into. */
export const resolvePlannedMigrationTargets = (context: MigrationProviderContext): PlannedMigrationTargets => {
  const { config, stateDir, targetAgentId = defaultAgentId(config) } = context;
  const agent = context.runtime?.agent ?? requireHost("resolvePlannedMigrationTargets").runtime.agent;
  return {
    workspaceDir: agent.resolveAgentWorkspaceDir(config, targetAgentId),
    stateDir,
    agentDir: agent.resolveAgentDir(config, targetAgentId),
  };
};

/** A runtime whose `config.current()` is what was last written through it. */
export const withCachedMigrationConfigRuntime = (
  runtime: PluginRuntime | undefined,
  fallbackConfig: OpenClawConfig,
): PluginRuntime | undefined => {
  if (!runtime?.config) return runtime;
  const { config } = runtime;
  let cached: OpenClawConfig | undefined;
  const remember = <Result extends ConfigWriteResult>(result: Result): Result => {
    cached = structuredClone(result.nextConfig);
    return result;
  };
  return {
    ...runtime,
    config: {
      ...config,
      current: () => {
        cached ??= structuredClone(config.current() ?? fallbackConfig);
        return cached;
      },
      mutateConfigFile: (params) => config.mutateConfigFile(params).then(remember),
      replaceConfigFile: (params) => config.replaceConfigFile(params).then(remember),
    },
  };
};
