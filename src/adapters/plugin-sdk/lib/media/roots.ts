/** The folders from which local media may be sent. A model names the files, so none of these holds a secret. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { resolveUserPath } from "../files/home.js";
import { resolvePreferredOpenClawTmpDir } from "../files/temp.js";
import { requireHost } from "../require-host.js";

const inStateDir = (name: string): string => join(requireHost("Media").runtime.state.resolveStateDir(), name);

export const getMediaDir = (): string => inStateDir("media");

const sharedRoots = (): string[] => [resolvePreferredOpenClawTmpDir(), getMediaDir(), inStateDir("canvas")];

export const getDefaultMediaLocalRoots = (): readonly string[] => [...sharedRoots(), inStateDir("workspace")];

/** One agent's workspace, or its session's, takes the place of the default one. */
export const getAgentScopedMediaLocalRoots = (
  cfg: OpenClawConfig,
  agentId?: string,
  sessionWorkspaceDir?: string,
): readonly string[] => {
  const { agent } = requireHost("getAgentScopedMediaLocalRoots").runtime;
  const workspace =
    resolveUserPath(sessionWorkspaceDir ?? "") ||
    (agentId?.trim() ? agent.resolveAgentWorkspaceDir(cfg, agentId) : inStateDir("workspace"));
  return [...new Set([...sharedRoots(), workspace])];
};

/** OpenClaw adds the sources' own folders for an agent whose file tool may read them. Chela has no such tool. */
export const getAgentScopedMediaLocalRootsForSources = (params: {
  cfg: OpenClawConfig;
  agentId?: string;
  mediaSources?: readonly string[];
  sessionWorkspaceDir?: string;
  workspaceOnly?: boolean;
}): readonly string[] => getAgentScopedMediaLocalRoots(params.cfg, params.agentId, params.sessionWorkspaceDir);

/** For a path that a plugin chose, not a model. Plugins download to the system's temporary folder too. */
export const pluginFileRoots = (): readonly string[] => [...getDefaultMediaLocalRoots(), tmpdir()];
