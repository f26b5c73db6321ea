/** The folders in which a chat program keeps attachments. In a pattern, `*` stands for one whole part of the path. */
import { posix } from "node:path";

const partsOf = (path: string): string[] | undefined => {
  const plain = posix.normalize(path.trim().replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
  if (plain.includes("\0") || !/^(?:[a-z]:)?\/./i.test(plain)) return undefined;
  return (plain.startsWith("/") ? plain : plain.toLowerCase()).split("/");
};

/** Leaves out what is not absolute, a whole file system, and a `*` within a name. */
export const normalizeInboundPathRoots = (roots: readonly string[] = []): string[] => {
  const patterns = roots.map((root) => (typeof root === "string" ? partsOf(root) : undefined));
  const valid = patterns.filter((parts) => parts?.every((part) => part === "*" || !part.includes("*")));
  return [...new Set(valid.flatMap((parts) => parts?.join("/") ?? []))];
};

/** The folder that a pattern stands for on the way to this file. */
export const inboundRootOf = (filePath: string, roots: readonly string[]): string | undefined => {
  const parts = partsOf(filePath) ?? [];
  const pattern = normalizeInboundPathRoots(roots)
    .map((root) => root.split("/"))
    .find((root) => root.length <= parts.length && root.every((part, at) => part === "*" || part === parts[at]));
  return pattern && parts.slice(0, pattern.length).join("/");
};

export const isInboundPathAllowed = (params: {
  filePath: string;
  roots: readonly string[];
  fallbackRoots?: readonly string[];
}): boolean => {
  const roots = normalizeInboundPathRoots(params.roots);
  return inboundRootOf(params.filePath, roots.length > 0 ? roots : (params.fallbackRoots ?? [])) !== undefined;
};
