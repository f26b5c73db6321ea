import type {
  MigrationConfigRuntime,
  MigrationItem,
  MigrationProviderContext,
} from "../../../../domain/contract/maintenance.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { copyData, getIn, isRecord } from "../../../../domain/data.js";
import { formatErrorMessage } from "../errors/format.js";
import { MIGRATION_REASON_TARGET_EXISTS, markMigrationItemConflict, markMigrationItemError } from "./items.js";

export interface MigrationConfigPatchDetails {
  path: string[];
  value: unknown;
}

/** Patches come from another program's files, and these keys would reach an object's prototype. */
const isSafeKey = (key: string): boolean => !["__proto__", "prototype", "constructor"].includes(key);

/** It does not look into lists. */
export const readMigrationConfigPath = (root: Record<string, unknown>, path: readonly string[]): unknown =>
  path.reduce<unknown>((at, key) => (isRecord(at) ? getIn(at, [key]) : undefined), root);

/** Objects merge by key. Anything else is replaced by a copy of `right`. */
export const mergeMigrationConfigValue = (left: unknown, right: unknown): unknown => {
  if (!isRecord(right)) return copyData(right);
  const base = isRecord(left) ? left : {};
  const merged = Object.keys(right)
    .filter(isSafeKey)
    .map((key) => [key, mergeMigrationConfigValue(getIn(base, [key]), right[key])]);
  return { ...base, ...Object.fromEntries(merged) };
};

/** Merges `value` into `root` itself, and makes the objects on the way. */
export const writeMigrationConfigPath = (
  root: Record<string, unknown>,
  path: readonly string[],
  value: unknown,
): void => {
  const [key, ...rest] = path;
  if (key === undefined || !path.every(isSafeKey)) throw new Error("unsafe config patch path");
  const patch = rest.reduceRight((inner, name) => ({ [name]: inner }), value);
  root[key] = mergeMigrationConfigValue(getIn(root, [key]), patch);
};

/** An object clashes if one of its own keys is set at `path`. Any other value clashes if `path` is set. */
export const hasMigrationConfigPatchConflict = (
  config: OpenClawConfig,
  path: readonly string[],
  value: unknown,
): boolean =>
  (isRecord(value) ? Object.keys(value).map((key) => [...path, key]) : [path]).some(
    (leaf) => readMigrationConfigPath(config, leaf) !== undefined,
  );

export const createMigrationConfigPatchItem = (
  patch: MigrationConfigPatchDetails & {
    id: string;
    target: string;
    message: string;
    conflict?: boolean;
    reason?: string;
    source?: string;
    details?: Record<string, unknown>;
  },
): MigrationItem => {
  const { id, source, target, message, path, value, reason = MIGRATION_REASON_TARGET_EXISTS } = patch;
  const details = { ...patch.details, path, value };
  const item = { id, kind: "config", action: "merge", source, target, status: "planned", message, details } as const;
  return patch.conflict ? markMigrationItemConflict(item, reason) : item;
};

export const readMigrationConfigPatchDetails = (item: MigrationItem): MigrationConfigPatchDetails | undefined => {
  const { path, value } = item.details ?? {};
  return Array.isArray(path) && path.every((key) => typeof key === "string") ? { path, value } : undefined;
};

export const resolveMigrationConfigRuntime = (
  context: Pick<MigrationProviderContext, "configRuntime" | "runtime">,
): MigrationConfigRuntime | undefined => context.configRuntime ?? context.runtime?.config;

/** It never rejects: a failure is the item's status. */
export const applyMigrationConfigPatchItem = async (
  context: MigrationProviderContext,
  item: MigrationItem,
): Promise<MigrationItem> => {
  if (item.status !== "planned") return item;
  const patch = readMigrationConfigPatchDetails(item);
  if (!patch) return markMigrationItemError(item, "missing config patch");
  const runtime = resolveMigrationConfigRuntime(context);
  if (!runtime) return markMigrationItemError(item, "config runtime unavailable");
  let outcome: MigrationItem = { ...item, status: "migrated" };
  try {
    await runtime.mutateConfigFile({
      base: "runtime",
      afterWrite: { mode: "auto" },
      // Judged on the draft, since the config may have changed since the plan was made.
      mutate: (draft) => {
        if (!context.overwrite && hasMigrationConfigPatchConflict(draft, patch.path, patch.value)) {
          outcome = markMigrationItemConflict(item, MIGRATION_REASON_TARGET_EXISTS);
        } else writeMigrationConfigPath(draft, patch.path, patch.value);
      },
    });
    return outcome;
  } catch (error) {
    return markMigrationItemError(item, formatErrorMessage(error));
  }
};
