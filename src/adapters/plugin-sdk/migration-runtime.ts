export type { MigrationApplyResult, MigrationItem } from "../../domain/contract/maintenance.js";
export * from "./lib/migration/files.js";
export * from "./lib/migration/report.js";
export * from "./lib/migration/runtime.js";
