/** Small JSON files, such as a token cache. Only their owner may read them, and a reader never sees half of one. */
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { extractErrorCode } from "../errors/inspect.js";

const FOLDER = { recursive: true, mode: 0o700 };
const FILE = { mode: 0o600, flag: "wx", flush: true };

const toText = (value: unknown): string => `${JSON.stringify(value, null, 2) ?? "null"}\n`;

const draftBeside = (filePath: string): string => join(dirname(filePath), `.${randomUUID()}.tmp`);

/** Absent if the file is missing, unreadable or not JSON. */
export const loadJsonFile = <T = unknown>(filePath: string): T | undefined => {
  try {
    return JSON.parse(readFileSync(filePath, "utf8")) ?? undefined;
  } catch {
    return undefined;
  }
};

/** `exists` tells a missing file from a damaged one. */
export const readJsonFileWithFallback = async <T>(
  filePath: string,
  fallback: T,
): Promise<{ value: T; exists: boolean }> => {
  try {
    return { value: JSON.parse(await readFile(filePath, "utf8")) ?? fallback, exists: true };
  } catch (error) {
    return { value: fallback, exists: !["ENOENT", "ENOTDIR"].includes(extractErrorCode(error) ?? "") };
  }
};

export const saveJsonFile = (filePath: string, value: unknown): void => {
  const draft = draftBeside(filePath);
  mkdirSync(dirname(filePath), FOLDER);
  try {
    writeFileSync(draft, toText(value), FILE);
    renameSync(draft, filePath);
  } finally {
    rmSync(draft, { force: true });
  }
};

interface WriteOptions {
  mode?: number;
  dirMode?: number;
  trailingNewline?: boolean;
  /** With `false`, does not wait for the disk. */
  durable?: boolean;
  /** What it throws leaves the file as it was. */
  beforeRename?: (paths: { filePath: string; tempPath: string }) => Promise<void>;
}

export const writeTextAtomic = async (filePath: string, text: string, options: WriteOptions = {}): Promise<void> => {
  const { mode = FILE.mode, dirMode = FOLDER.mode, durable = true } = options;
  const draft = draftBeside(filePath);
  await mkdir(dirname(filePath), { ...FOLDER, mode: dirMode });
  try {
    const ending = options.trailingNewline && !text.endsWith("\n") ? "\n" : "";
    await writeFile(draft, text + ending, { ...FILE, mode, flush: durable });
    await options.beforeRename?.({ filePath, tempPath: draft });
    await rename(draft, filePath);
  } finally {
    await rm(draft, { force: true });
  }
};

export const writeJson = async (filePath: string, value: unknown, options?: WriteOptions): Promise<void> =>
  writeTextAtomic(filePath, toText(value), options);

export class JsonFileReadError extends Error {
  override name = "JsonFileReadError";
  readonly filePath: string;
  readonly reason: "read" | "parse";

  constructor(filePath: string, reason: "read" | "parse", cause?: unknown) {
    super(`${filePath} ${reason === "read" ? "cannot be read" : "is not valid JSON"}.`, { cause });
    this.filePath = filePath;
    this.reason = reason;
  }
}

/** The parser's error quotes the file, which may hold a token, so it is not passed on. */
const unreadable = (filePath: string, error: unknown): JsonFileReadError =>
  error instanceof SyntaxError
    ? new JsonFileReadError(filePath, "parse")
    : new JsonFileReadError(filePath, "read", error);

export const readJson = <T>(filePath: string): Promise<T> =>
  readFile(filePath, "utf8")
    .then((text) => JSON.parse(text))
    .catch((error) => Promise.reject(unreadable(filePath, error)));

export const readJsonSync = <T = unknown>(filePath: string): T => {
  try {
    return JSON.parse(readFileSync(filePath, "utf8"));
  } catch (error) {
    throw unreadable(filePath, error);
  }
};

/** Null for a missing file. A damaged one still rejects. */
export const readJsonIfExists = <T>(filePath: string): Promise<T | null> =>
  readJson<T>(filePath).catch((error) => (extractErrorCode(error.cause) === "ENOENT" ? null : Promise.reject(error)));

export const tryReadJson = <T>(filePath: string): Promise<T | null> => readJson<T>(filePath).catch(() => null);

export const tryReadJsonSync = <T = unknown>(filePath: string): T | null => loadJsonFile<T>(filePath) ?? null;
