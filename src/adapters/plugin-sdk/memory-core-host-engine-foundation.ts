import type { OpenClawConfig } from "../../domain/contract/values.js";
import { requireHost } from "./lib/require-host.js";

export { resolveAgentDir, resolveDefaultAgentId } from "./agent-scope-runtime.js";
export { truncateUtf16Safe } from "./lib/coerce/strings.js";
export { hasConfiguredSecretInput, normalizeResolvedSecretInputString } from "./lib/credentials/secret-input.js";
export * from "./lib/embeddings/search-config.js";
export { resolveUserPath } from "./lib/files/home.js";
export { isPathInside } from "./lib/files/paths.js";
export { createSubsystemLogger } from "./lib/logging/subsystem-logger.js";
export { resolveGlobalSingleton } from "./lib/state/shared.js";
export { runTasksWithConcurrency } from "./lib/timing/concurrency.js";
export { resolveStateDir } from "./state-paths.js";
export type { OpenClawConfig };

export const resolveAgentWorkspaceDir = (cfg: OpenClawConfig, agentId: string): string =>
  requireHost("resolveAgentWorkspaceDir").runtime.agent.resolveAgentWorkspaceDir(cfg, agentId);
