/** A private folder for the files of one job. */
import { chmodSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { chmod, copyFile, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { safePrefix } from "./temp.js";

export interface TempWorkspaceOptions {
  rootDir: string;
  prefix: string;
  dirMode?: number;
  mode?: number;
}

/** With "identity-mismatch", something else has taken the folder's place, and is left alone. */
type Cleanup = "removed" | "missing" | "identity-mismatch";

/** A write gives the file's path. */
export interface TempWorkspaceSync extends Disposable {
  dir: string;
  path(fileName: string): string;
  write(fileName: string, data: string | Uint8Array): string;
  writeText(fileName: string, data: string): string;
  writeJson(fileName: string, data: unknown, options?: { trailingNewline?: boolean }): string;
  read(fileName: string): Buffer;
  cleanup(): Cleanup;
}

export interface TempWorkspace extends AsyncDisposable, Pick<TempWorkspaceSync, "dir" | "path"> {
  write(fileName: string, data: string | Uint8Array): Promise<string>;
  writeText(fileName: string, data: string): Promise<string>;
  writeJson(fileName: string, data: unknown, options?: { trailingNewline?: boolean }): Promise<string>;
  copyIn(fileName: string, sourcePath: string): Promise<string>;
  read(fileName: string): Promise<Buffer>;
  cleanup(): Promise<Cleanup>;
}

const FILE_MODE = 0o600;

const jsonText = (data: unknown, { trailingNewline = true } = {}): string =>
  JSON.stringify(data, null, 2) + (trailingNewline ? "\n" : "");

export const tempWorkspaceSync = (options: TempWorkspaceOptions): TempWorkspaceSync => {
  const { rootDir, prefix, dirMode = 0o700, mode = FILE_MODE } = options;
  mkdirSync(rootDir, { recursive: true, mode: dirMode });
  const dir = mkdtempSync(resolve(rootDir, `${safePrefix(prefix)}-`));
  chmodSync(dir, dirMode);
  const { ino } = lstatSync(dir);
  const path = (fileName: string): string => {
    if (/^\.{0,2}$|[\\/\0]/.test(fileName)) throw new TypeError("A file in a temporary workspace needs a plain name.");
    return join(dir, fileName);
  };
  const write = (fileName: string, data: string | Uint8Array): string => {
    writeFileSync(path(fileName), data, { mode });
    return path(fileName);
  };
  const cleanup = (): Cleanup => {
    const found = lstatSync(dir, { throwIfNoEntry: false });
    if (found?.ino !== ino) return found ? "identity-mismatch" : "missing";
    rmSync(dir, { recursive: true, force: true });
    return "removed";
  };
  return {
    dir,
    path,
    write,
    writeText: write,
    writeJson: (fileName, data, layout) => write(fileName, jsonText(data, layout)),
    read: (fileName) => readFileSync(path(fileName)),
    cleanup,
    [Symbol.dispose]: () => void cleanup(),
  };
};

export const tempWorkspace = async (options: TempWorkspaceOptions): Promise<TempWorkspace> => {
  const { mode = FILE_MODE } = options;
  const { dir, path, cleanup } = tempWorkspaceSync(options);
  const write = async (fileName: string, data: string | Uint8Array): Promise<string> => {
    await writeFile(path(fileName), data, { mode });
    return path(fileName);
  };
  return {
    dir,
    path,
    write,
    writeText: write,
    writeJson: async (fileName, data, layout) => write(fileName, jsonText(data, layout)),
    async copyIn(fileName, sourcePath) {
      await copyFile(sourcePath, path(fileName));
      await chmod(path(fileName), mode);
      return path(fileName);
    },
    read: async (fileName) => readFile(path(fileName)),
    cleanup: async () => cleanup(),
    [Symbol.asyncDispose]: async () => void cleanup(),
  };
};

export const withTempWorkspace = async <T>(
  options: TempWorkspaceOptions,
  use: (workspace: TempWorkspace) => Promise<T>,
): Promise<T> => {
  const workspace = await tempWorkspace(options);
  try {
    return await use(workspace);
  } finally {
    await workspace.cleanup();
  }
};

export const withTempWorkspaceSync = <T>(
  options: TempWorkspaceOptions,
  use: (workspace: TempWorkspaceSync) => T,
): T => {
  const workspace = tempWorkspaceSync(options);
  try {
    return use(workspace);
  } finally {
    workspace.cleanup();
  }
};
