export { saveMediaSource } from "./lib/media/outbound.js";
export { normalizeMediaReferenceForComparison } from "./lib/media/references.js";
export {
  readMediaBuffer,
  resolveMediaBufferPath,
  type SavedMedia,
  saveMediaBuffer,
  saveMediaStream,
} from "./lib/media/store.js";
