import type { MigrationItem, MigrationSummary } from "../../../../domain/contract/maintenance.js";

type Status = MigrationItem["status"];

export const MIGRATION_REASON_MISSING_SOURCE_OR_TARGET = "missing source or target";
export const MIGRATION_REASON_TARGET_EXISTS = "target exists";

export const createMigrationItem = (item: Omit<MigrationItem, "status"> & { status?: Status }): MigrationItem => ({
  ...item,
  status: item.status ?? "planned",
});

const marker =
  (status: Status) =>
  (item: MigrationItem, reason: string): MigrationItem => ({ ...item, status, reason });

export const markMigrationItemConflict = marker("conflict");
export const markMigrationItemError = marker("error");
export const markMigrationItemSkipped = marker("skipped");

/** A step that is left to the user. */
export const createMigrationManualItem = (step: {
  id: string;
  source: string;
  message: string;
  recommendation: string;
}): MigrationItem => {
  const { id, source, message, recommendation } = step;
  return { id, kind: "manual", action: "manual", source, status: "skipped", message, reason: recommendation };
};

export const applyMigrationManualItem = (item: MigrationItem): MigrationItem =>
  markMigrationItemSkipped(item, item.reason ?? "manual follow-up required");

export const summarizeMigrationItems = (items: readonly MigrationItem[]): MigrationSummary => {
  const count = (status: Status): number => items.filter((item) => item.status === status).length;
  return {
    total: items.length,
    planned: count("planned"),
    migrated: count("migrated"),
    skipped: count("skipped"),
    conflicts: count("conflict"),
    errors: count("error"),
    sensitive: items.filter((item) => item.sensitive).length,
  };
};
