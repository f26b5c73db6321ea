/** The ways in which a piece of media is named: a URL, a path, or an id in the store. */
import { isAbsolute, join, normalize, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { fileURLToPath } from "node:url";
import { resolveUserPath } from "../files/home.js";
import { LocalMediaAccessError } from "./local-files.js";
import { getMediaDir } from "./roots.js";

export const isHttpUrl = (source: string): boolean => /^https?:\/\//i.test(source);

/** Without the `MEDIA:` that a model writes before it. */
export const bareSource = (source: string): string => source.trim().replace(/^MEDIA\s*:(?!\/\/)\s*/i, "");

/** A path in the store. Neither part can lead out of it. */
export const storePath = (subdir: string, id?: string): string => {
  const parts = [...(subdir === "" ? [] : subdir.split(/[\\/]/)), ...(id === undefined ? [] : [id])];
  if (parts.some((part) => /^\.{0,2}$|[\\/\0]/.test(part))) {
    throw new LocalMediaAccessError("invalid-path", "A media id or folder must be a plain name, with no way upward.");
  }
  return join(getMediaDir(), ...parts);
};

export const safeFileURLToPath = (url: string): string => {
  try {
    if (new URL(url).hostname === "" && !/%5c/i.test(url)) return fileURLToPath(url);
  } catch {
    // Refused below.
  }
  throw new LocalMediaAccessError("invalid-file-url", "A file URL must name a file on this machine, as file:///a/b.");
};

/** An absolute path, not yet checked. A relative one starts from the workspace. */
export const localPathOf = (source: string, workspaceDir = "."): string => {
  const [, id] = /^media:\/\/inbound\/(.*)/is.exec(source) ?? [];
  if (id !== undefined) return storePath("inbound", percentDecode(id));
  if (/^(?:\\\\|\/\/)/.test(source) && process.platform === "win32") {
    throw new LocalMediaAccessError("network-path-not-allowed", "Media cannot be read from a network share.");
  }
  if (/^file:/i.test(source)) return safeFileURLToPath(source);
  if (/^(?:[a-z][\w+.-]+:\/\/|data:)/i.test(source)) {
    throw new LocalMediaAccessError(
      "path-not-allowed",
      "Media must be named by a path, or an http, https or file URL.",
    );
  }
  return source.startsWith("~") ? resolveUserPath(source) : resolve(workspaceDir, source);
};

/** One spelling for a local file, without a look at the disk. A path with `..` is left alone, as it may cross a link. */
export const normalizeMediaReferenceForComparison = (value: string): string => {
  const source = value.trim();
  try {
    return safeFileURLToPath(source);
  } catch {
    return isAbsolute(source) && !source.split(/[\\/]/).includes("..") ? normalize(source) : source;
  }
};
