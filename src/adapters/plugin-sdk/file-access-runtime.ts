export { pathExists } from "./lib/files/folders.js";
export { canonicalPathFromExistingAncestor, isPathInside } from "./lib/files/paths.js";
export * from "./lib/files/regular.js";
export { safeFileURLToPath } from "./lib/media/references.js";
