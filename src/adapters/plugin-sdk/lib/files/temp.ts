/** Temporary files whose names may come from a stranger, and still stay in their folder. */
import { randomUUID } from "node:crypto";
import { lstatSync, mkdirSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { asFiniteNumber } from "../coerce/numbers.js";

interface DownloadOptions {
  prefix: string;
  fileName?: string;
  tmpDir?: string;
}

interface TempDownloadTarget extends AsyncDisposable {
  dir: string;
  path: string;
  /** The path of another file in `dir`. */
  file(fileName?: string): string;
  cleanup(): Promise<void>;
}

const hyphenate = (text: string, unwanted: RegExp): string => text.replace(unwanted, "-").replace(/^-+|(?<!-)-+$/g, "");

export const safePrefix = (prefix: string): string => hyphenate(prefix, /[^\w-]+/g) || "tmp";

export const sanitizeTempFileName = (fileName: string): string => {
  const name = hyphenate(posix.basename(fileName), /[^\w.-]+/g);
  return ["", ".", ".."].includes(name) ? "download.bin" : name;
};

/** This user's own folder in the system's temporary one. Its name is easy to guess, so its owner is checked. */
export const resolvePreferredOpenClawTmpDir = (): string => {
  const user = process.getuid?.();
  const dir = join(tmpdir(), user === undefined ? "chela" : `chela-${user}`);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const stats = lstatSync(dir);
  if (!stats.isDirectory() || (user !== undefined && (stats.uid !== user || (stats.mode & 0o022) !== 0))) {
    throw new Error(`${dir} is a link, or others may write to it. Remove it, or set TMPDIR to another folder.`);
  }
  return dir;
};

/** Only names the file. */
export const buildRandomTempFilePath = (params: {
  prefix: string;
  extension?: string;
  tmpDir?: string;
  now?: number;
  uuid?: string;
}): string => {
  const uuid = params.uuid?.trim() || randomUUID();
  if (!/^\w[\w.-]*$/.test(uuid)) throw new TypeError("uuid may hold only letters, digits, dots, _ and -.");
  const time = Math.trunc(asFiniteNumber(params.now) ?? Date.now());
  const extension = params.extension
    ?.split(/[^\w.-]/)
    .at(-1)
    ?.replace(/^[._-]+/, "");
  const name = `${safePrefix(params.prefix)}-${time}-${uuid}${extension ? `.${extension}` : ""}`;
  return join(params.tmpDir ?? resolvePreferredOpenClawTmpDir(), name);
};

/** Makes a private folder, and names a file in it. */
export const createTempDownloadTarget = async (options: DownloadOptions): Promise<TempDownloadTarget> => {
  const dir = await mkdtemp(join(options.tmpDir ?? resolvePreferredOpenClawTmpDir(), `${safePrefix(options.prefix)}-`));
  const file = (fileName = options.fileName ?? ""): string => join(dir, sanitizeTempFileName(fileName));
  const cleanup = (): Promise<void> => rm(dir, { recursive: true, force: true });
  return { dir, path: file(), file, cleanup, [Symbol.asyncDispose]: cleanup };
};

/** Removes the folder when `use` ends, however it ends. */
export const withTempDownloadPath = async <T>(
  options: DownloadOptions,
  use: (path: string) => Promise<T>,
): Promise<T> => {
  const target = await createTempDownloadTarget(options);
  try {
    return await use(target.path);
  } finally {
    await target.cleanup();
  }
};
