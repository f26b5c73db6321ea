export { getFileExtension, type MediaKind, mediaKindFromMime, normalizeMimeType } from "./lib/media/kinds.js";
export * from "./lib/media/mime.js";
