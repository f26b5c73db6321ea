export type { AnyAgentTool } from "../../domain/contract/tools.js";
export * from "./lib/tools/authoring.js";
