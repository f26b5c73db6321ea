import { cp, lstat, mkdir, mkdtemp, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import type { MigrationItem } from "../../../../domain/contract/maintenance.js";
import { formatErrorMessage } from "../errors/format.js";
import {
  MIGRATION_REASON_MISSING_SOURCE_OR_TARGET,
  MIGRATION_REASON_TARGET_EXISTS,
  markMigrationItemConflict,
  markMigrationItemError,
} from "./items.js";

/** A link to nothing counts, since it too is in the way. */
const exists = (path: string): Promise<boolean> => lstat(path).then(Boolean, () => false);

const copy = (from: string, to: string, force: boolean): Promise<void> =>
  cp(from, to, { recursive: true, force, errorOnExist: true, verbatimSymlinks: true });

const privateFolder = async (...parts: string[]): Promise<string> => {
  await mkdir(join(...parts), { recursive: true, mode: 0o700 });
  return join(...parts);
};

/** Copies `target` into the report's folder, and says where. Gives nothing if there is no such file. */
export const backupMigrationItemTarget = async (target: string, reportDir: string): Promise<string | undefined> => {
  if (!(await exists(target))) return undefined;
  const folder = await mkdtemp(join(await privateFolder(reportDir, "item-backups"), "item-"));
  const backupPath = join(folder, basename(target));
  await copy(target, backupPath, false);
  return backupPath;
};

/** Copies a file or a folder. What it overwrites is backed up first. It never rejects. */
export const copyMigrationFileItem = async (
  item: MigrationItem,
  reportDir: string,
  { overwrite = false }: { overwrite?: boolean } = {},
): Promise<MigrationItem> => {
  const { source, target } = item;
  if (!source || !target) return markMigrationItemError(item, MIGRATION_REASON_MISSING_SOURCE_OR_TARGET);
  if (!overwrite && (await exists(target))) return markMigrationItemConflict(item, MIGRATION_REASON_TARGET_EXISTS);
  const details = { ...item.details };
  try {
    const backupPath = await backupMigrationItemTarget(target, reportDir);
    if (backupPath) details.backupPath = backupPath;
    await copy(source, target, overwrite);
    return { ...item, status: "migrated", details };
  } catch (error) {
    return markMigrationItemError({ ...item, details }, formatErrorMessage(error));
  }
};

/** Where a path leads, whether or not its last parts exist yet. */
const destination = (path: string): Promise<string> =>
  realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await destination(dirname(path)), basename(path)),
  );

/** As `copyMigrationFileItem`, for a target that must lie in the workspace, also once links are followed. */
export const copyMemoryMigrationFileItem = async (
  item: MigrationItem,
  reportDir: string,
  options: { workspaceDir: string; overwrite?: boolean },
): Promise<MigrationItem> => {
  const { workspaceDir } = options;
  const way = relative(
    await destination(resolve(workspaceDir)),
    await destination(resolve(item.target ?? workspaceDir)),
  );
  return way.split(sep)[0] === ".." || isAbsolute(way)
    ? markMigrationItemError(item, "file is outside workspace root")
    : copyMigrationFileItem(item, reportDir, options);
};

const freeName = async (path: string): Promise<string> => {
  const { dir, name, ext } = parse(path);
  let candidate = path;
  for (let n = 2; await exists(candidate); n++) candidate = join(dir, `${name}-${n}${ext}`);
  return candidate;
};

/** Keeps a copy under `archive/` in the report's folder, and nowhere else. It never rejects. */
export const archiveMigrationItem = async (item: MigrationItem, reportDir: string): Promise<MigrationItem> => {
  const { source, details } = item;
  if (!source) return markMigrationItemError(item, MIGRATION_REASON_MISSING_SOURCE_OR_TARGET);
  const wanted = typeof details?.archiveRelativePath === "string" ? details.archiveRelativePath : "";
  const parts = wanted.split(/[\\/]/).filter((part) => !["", ".", ".."].includes(part));
  const archiveRelativePath = parts.join(sep) || basename(source);
  try {
    const archivePath = await freeName(join(await privateFolder(reportDir, "archive"), archiveRelativePath));
    await copy(source, archivePath, false);
    return {
      ...item,
      status: "migrated",
      target: archivePath,
      details: { ...details, archivePath, archiveRelativePath },
    };
  } catch (error) {
    return markMigrationItemError(item, formatErrorMessage(error));
  }
};
