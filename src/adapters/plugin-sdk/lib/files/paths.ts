import { realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep, win32 } from "node:path";

/** By the text of the paths alone. A folder is inside itself. */
export const isPathInside = (root: string, target: string): boolean => {
  const way = relative(resolve(root), resolve(target));
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
};

/** The absolute path with its links resolved, as far as it exists. */
export const canonicalPathFromExistingAncestor = async (path: string): Promise<string> => {
  const whole = resolve(path);
  const parent = dirname(whole);
  return realpath(whole).catch(async () =>
    parent === whole ? whole : join(await canonicalPathFromExistingAncestor(parent), basename(whole)),
  );
};

/** The last part of a name that a stranger chose, without what a header or a file system would misread. */
export const sanitizeUntrustedFileName = (fileName: string, fallbackName: string): string => {
  const last = win32.basename(fileName.trim());
  const name = last.replace(/[\p{Cc}<>:"|?*]/gu, "").trim();
  return ["", ".", ".."].includes(name) ? fallbackName : [...name].slice(0, 200).join("");
};
