/** The parts that any channel can use. Each vendor's own schema belongs to its plugin. */
export * from "./channel-config-primitives.js";
export { ContextVisibilityModeSchema, ToolPolicySchema } from "./lib/config-schema/settings.js";
