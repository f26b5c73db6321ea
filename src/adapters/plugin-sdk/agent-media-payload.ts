export * from "./lib/media/agent-payload.js";
export { getAgentScopedMediaLocalRoots } from "./lib/media/roots.js";
