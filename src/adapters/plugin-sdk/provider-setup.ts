export { applyProviderDefaultModel } from "./lib/providers/onboard/agent-models.js";
export {
  SELF_HOSTED_DEFAULT_CONTEXT_WINDOW,
  SELF_HOSTED_DEFAULT_COST,
  SELF_HOSTED_DEFAULT_MAX_TOKENS,
} from "./lib/providers/self-hosted/defaults.js";
export * from "./lib/providers/self-hosted/define-entry.js";
export * from "./lib/providers/self-hosted/discover.js";
export * from "./lib/providers/self-hosted/setup.js";
