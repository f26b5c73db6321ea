import { ConfigError } from "../../domain/errors.js";
import type { Processes } from "../../services/ports/processes.js";
import type { ToolBridge } from "../../services/ports/tool-bridge.js";
import { lacking } from "./lacking.js";

export const noProcesses: Processes["Type"] = { run: () => ConfigError.from(lacking("run programs")) };

export const noToolBridge: ToolBridge["Type"] = {};
