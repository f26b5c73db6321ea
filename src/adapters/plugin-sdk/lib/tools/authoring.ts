/** What a tool's author needs. OpenClaw has offered these from several subpaths, and plugins use them all. */
export { type AgentToolResult, jsonResult, textResult } from "../../tool-results.js";
export { type ActionGate, createActionGate } from "./action-gate.js";
export * from "./params.js";
export { optionalStringEnum, stringEnum } from "./string-enum.js";
export { ToolAuthorizationError, ToolInputError } from "./tool-input-error.js";
