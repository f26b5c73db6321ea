export { getAgentScopedMediaLocalRoots, getAgentScopedMediaLocalRootsForSources } from "./lib/media/roots.js";
