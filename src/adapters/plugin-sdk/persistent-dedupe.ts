export {
  type ClaimableDedupe,
  type ClaimableDedupeClaimResult,
  createClaimableDedupe,
  runClaimableDedupeClaimLoop,
} from "./lib/state/claimable-dedupe.js";
export * from "./lib/state/dedupe-import.js";
export {
  createPersistentDedupe,
  type PersistentDedupe,
  type PersistentDedupeCheckOptions,
  type PersistentDedupeEntry,
  type PersistentDedupeOptions,
  type PersistentDedupeOptions as ClaimableDedupeOptions,
  resolvePersistentDedupePluginStateNamespace,
} from "./lib/state/persistent-dedupe.js";
export * from "./lib/state/replay-guard.js";
