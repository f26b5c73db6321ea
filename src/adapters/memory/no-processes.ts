import { ConfigError } from "../../domain/errors.js";
import type { Processes } from "../../services/ports/processes.js";
import type { ToolBridge } from "../../services/ports/tool-bridge.js";
import { lacking } from "./lacking.js";

const refuse = (): ConfigError => ConfigError.from(lacking("run programs"));

export const noProcesses: Processes["Type"] = { run: refuse, stream: refuse, stage: refuse };

export const noToolBridge: ToolBridge["Type"] = { open: refuse };
