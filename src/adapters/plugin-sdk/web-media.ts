export { optimizeImageToJpeg, optimizeImageToPng } from "./lib/media/image-resize.js";
export { loadWebMedia, loadWebMediaRaw, type WebMediaResult } from "./lib/media/load.js";
export { LocalMediaAccessError, type LocalMediaAccessErrorCode } from "./lib/media/local-files.js";
export { getDefaultMediaLocalRoots as getDefaultLocalRoots } from "./lib/media/roots.js";
