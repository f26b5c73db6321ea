import { PLUGIN_API_VERSION } from "../../../../domain/contract/api.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { resolveAgentDir, resolveDefaultAgentId } from "../../agent-scope-runtime.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";

export { AgentHarnessPreflightError } from "./errors.js";

export const OPENCLAW_VERSION: string = PLUGIN_API_VERSION;

export const resolveDefaultAgentDir = (cfg: OpenClawConfig): string => resolveAgentDir(cfg, resolveDefaultAgentId(cfg));

export const embeddedAgentLog: ReturnType<typeof createSubsystemLogger> = createSubsystemLogger("agent/embedded");
