/** What the three `*-generation-core` subpaths share. */

export { createSubsystemLogger } from "../logging/subsystem-logger.js";
export { getProviderEnvVars } from "../providers/auth/variables.js";
export { resolveAgentModelFallbackValues, resolveAgentModelPrimaryValue } from "../providers/onboard/agent-models.js";
