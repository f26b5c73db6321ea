/** The little that a harness needs before its first run. */
export * from "./lib/agents/basics.js";
