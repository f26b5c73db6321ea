/** Small JSON files, such as a token cache. Only their owner may read them, and a reader never sees half of one. */
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { extractErrorCode } from "./lib/errors/inspect.js";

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

export const writeJsonFileAtomically = async (filePath: string, value: unknown): Promise<void> => {
  const text = toText(value);
  const draft = draftBeside(filePath);
  await mkdir(dirname(filePath), FOLDER);
  try {
    await writeFile(draft, text, FILE);
    await rename(draft, filePath);
  } finally {
    await rm(draft, { force: true });
  }
};
