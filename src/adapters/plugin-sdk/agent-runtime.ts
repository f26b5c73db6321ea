export type { AnyAgentTool } from "../../domain/contract/tools.js";
export * from "./agent-scope-runtime.js";
export { resolveHumanDelayConfig } from "./lib/replies/settings.js";
export * from "./lib/tools/authoring.js";
