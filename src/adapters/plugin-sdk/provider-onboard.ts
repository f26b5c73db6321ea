export {
  applyAgentDefaultModelPrimary,
  applyOnboardAuthAgentModelsAndProviders,
  ensureModelAllowlistEntry,
  resolveAgentModelFallbackValues,
  resolveAgentModelPrimaryValue,
  withAgentModelAliases,
} from "./lib/providers/onboard/agent-models.js";
export * from "./lib/providers/onboard/presets.js";
export * from "./lib/providers/onboard/provider-config.js";

export const OPENCODE_ZEN_DEFAULT_MODEL = "opencode/claude-opus-5";
