/** The gate before every read of local media. */
import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { isSettingsFile } from "../../../../domain/messaging/settings-files.js";
import { extractErrorCode } from "../errors/inspect.js";
import { currentEnv, resolveUserPath } from "../files/home.js";
import { canonicalPathFromExistingAncestor as canonical, isPathInside } from "../files/paths.js";
import { findHost } from "../host.js";
import { readByteStreamWithLimit } from "../http/streams.js";
import { tooLarge } from "./limits.js";

export type LocalMediaAccessErrorCode =
  | "path-not-allowed"
  | "invalid-root"
  | "invalid-file-url"
  | "network-path-not-allowed"
  | "unsafe-bypass"
  | "unsupported-media-type"
  | "not-found"
  | "invalid-path"
  | "not-file";

export class LocalMediaAccessError extends Error {
  override name = "LocalMediaAccessError";
  readonly code: LocalMediaAccessErrorCode;

  constructor(code: LocalMediaAccessErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

const holdsSettings = async (path: string): Promise<boolean> => {
  const { CHELA_CONFIG_PATH, OPENCLAW_CONFIG_PATH } = currentEnv();
  const named = [findHost()?.configFile, CHELA_CONFIG_PATH, OPENCLAW_CONFIG_PATH].flatMap(
    (file) => resolveUserPath(file ?? "") || [],
  );
  return isSettingsFile(path) || (await Promise.all(named.map(canonical))).includes(path);
};

/**
 * The file's real path, if that is in one of the roots. A file in the state folder needs a root that is narrower than
 * that folder: one that takes in all of it, such as the home folder, would give away the store and the credentials.
 */
export const admitLocalPath = async (path: string, roots: readonly string[]): Promise<string> => {
  if (path.includes("\0")) throw new LocalMediaAccessError("invalid-path", "The media's path holds a null byte.");
  const folders = await Promise.all(roots.flatMap((root) => resolveUserPath(root) || []).map(canonical));
  if (folders.some((folder) => dirname(folder) === folder)) {
    throw new LocalMediaAccessError("invalid-root", "A whole file system cannot be a media root. Name a folder in it.");
  }
  const real = await canonical(path);
  const stateDir = findHost()?.runtime.state.resolveStateDir();
  const state = stateDir && (await canonical(stateDir));
  const isTooWide = (folder: string): boolean => !!state && isPathInside(state, real) && isPathInside(folder, state);
  if (folders.some((folder) => isPathInside(folder, real) && !isTooWide(folder)) && !(await holdsSettings(real))) {
    return real;
  }
  throw new LocalMediaAccessError(
    "path-not-allowed",
    `${path} is not under an allowed directory for media. Put the file in the agent's workspace.`,
  );
};

/** Takes a real path. It follows no link that has been put there since, and does not wait on a pipe. */
export const readLocalFile = async (path: string, maxBytes: number): Promise<Buffer> => {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch((cause) => {
    const code = extractErrorCode(cause);
    throw code === "ENOENT" || code === "ENOTDIR"
      ? new LocalMediaAccessError("not-found", `There is no media file at ${path}.`, { cause })
      : new LocalMediaAccessError("invalid-path", `${path} cannot be opened (${code}).`, { cause });
  });
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new LocalMediaAccessError("not-file", `${path} is not a regular file.`);
    if (stats.size > maxBytes) throw tooLarge(maxBytes);
    // Counted again, since the file may be growing.
    const stream = file.createReadStream({ autoClose: false });
    return await readByteStreamWithLimit(stream, { maxBytes, onOverflow: () => tooLarge(maxBytes) });
  } finally {
    await file.close();
  }
};
