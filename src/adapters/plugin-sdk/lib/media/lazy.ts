/** For `core` and the channel runtime, which must be light: each of these loads its code when it is first called. */
import { createLazyRuntimeMethod, createLazyRuntimeMethodBinder } from "../../lazy-runtime.js";

const fromDownload = createLazyRuntimeMethodBinder(() => import("./download.js"));

export const readRemoteMediaBuffer = fromDownload((module) => module.readRemoteMediaBuffer);
export const saveRemoteMedia = fromDownload((module) => module.saveRemoteMedia);
export const saveResponseMedia = fromDownload((module) => module.saveResponseMedia);

export const detectMime = createLazyRuntimeMethod(
  () => import("./mime.js"),
  (module) => module.detectMime,
);
export const saveMediaBuffer = createLazyRuntimeMethod(
  () => import("./store.js"),
  (module) => module.saveMediaBuffer,
);
export const loadWebMedia = createLazyRuntimeMethod(
  () => import("./load.js"),
  (module) => module.loadWebMedia,
);
export const loadOutboundMediaFromUrl = createLazyRuntimeMethod(
  () => import("./outbound.js"),
  (module) => module.loadOutboundMediaFromUrl,
);
export const getImageMetadata = createLazyRuntimeMethod(
  () => import("./image-size.js"),
  (module) => module.getImageMetadata,
);
export const resizeToJpeg = createLazyRuntimeMethod(
  () => import("./image-resize.js"),
  (module) => module.resizeToJpeg,
);
