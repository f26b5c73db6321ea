export { matchesExactOrPrefix, normalizeGooglePreviewModelId, normalizeProviderId } from "./lib/providers/model-ids.js";
export * from "./lib/providers/replay/families.js";
export * from "./lib/providers/replay/policies.js";
