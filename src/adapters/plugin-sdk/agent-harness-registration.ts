/** The little that a harness needs before its first run. */
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { resolveAgentDir, resolveDefaultAgentId } from "./agent-scope-runtime.js";
import { createSubsystemLogger } from "./lib/logging/subsystem-logger.js";

export { AgentHarnessPreflightError } from "./lib/agents/errors.js";

export const OPENCLAW_VERSION: string = PLUGIN_API_VERSION;

export const resolveDefaultAgentDir = (cfg: OpenClawConfig): string => resolveAgentDir(cfg, resolveDefaultAgentId(cfg));

export const embeddedAgentLog: ReturnType<typeof createSubsystemLogger> = createSubsystemLogger("agent/embedded");
