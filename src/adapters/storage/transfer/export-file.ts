import { randomUUID } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { link, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { transferError } from "../../../domain/storage/export-format.js";
import { StorageError } from "../../../domain/storage/records.js";
import { messageOf } from "../../../domain/text.js";
import { realPath } from "../../config/includes.js";
import type { Sink } from "./export.js";

export const exportFailed = (target: string, thrown: unknown): StorageError =>
  thrown instanceof StorageError
    ? thrown
    : transferError("export_failed", `The export to ${target} failed (${messageOf(thrown)}).`);

/** So that the new name outlives a power cut. Not every system lets a folder be synced. */
export const syncFolder = (folder: string): Promise<void> =>
  open(folder)
    .then((handle) => handle.sync().finally(() => handle.close()))
    .catch(() => {});

/** The file appears whole or not at all, for its owner alone. A link to a file stays a link. */
export const writeExportFile = async <A>(
  path: string,
  force: boolean,
  fill: (write: Sink) => Promise<A>,
): Promise<A> => {
  const target = realPath(path);
  const draft = `${target}.${randomUUID().slice(0, 8)}.tmp`;
  const checkTarget = (): void => {
    if (!existsSync(target)) return;
    // A rename would put the export in the place of a device or a pipe.
    if (!statSync(target).isFile()) throw new Error("it is not a regular file");
    if (!force) throw transferError("export_file_exists", `${path} exists, so nothing was exported.`);
  };
  const renameDraft = async (): Promise<void> => {
    checkTarget();
    await rename(draft, target);
  };
  try {
    checkTarget();
    const handle = await open(draft, "wx", 0o600);
    try {
      const result = await fill((text) => handle.appendFile(text));
      await handle.sync();
      // A hard link never replaces a file that has appeared meanwhile, but some file systems have none.
      await (force ? renameDraft() : link(draft, target).catch(renameDraft));
      await syncFolder(dirname(target));
      return result;
    } finally {
      await handle.close().finally(() => rm(draft, { force: true }));
    }
  } catch (error) {
    throw exportFailed(path, error);
  }
};
