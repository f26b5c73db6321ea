export type {
  MigrationDetection,
  MigrationItem,
  MigrationPlan,
  MigrationProvider as MigrationProviderPlugin,
  MigrationProviderContext,
  MigrationSummary,
} from "../../domain/contract/maintenance.js";
export * from "./lib/migration/config-patches.js";
export * from "./lib/migration/items.js";
export * from "./lib/migration/redaction.js";
