import { isVoiceMessageCompatibleAudio, mediaKindFromMime } from "../media/kinds.js";
import {
  detectMime,
  getImageMetadata,
  loadWebMedia,
  readRemoteMediaBuffer,
  resizeToJpeg,
  saveMediaBuffer,
  saveRemoteMedia,
  saveResponseMedia,
} from "../media/lazy.js";

export const media = {
  readRemoteMediaBuffer,
  fetchRemoteMedia: readRemoteMediaBuffer,
  saveRemoteMedia,
  saveResponseMedia,
  saveMediaBuffer,
};

export const hostMedia = {
  loadWebMedia,
  detectMime,
  mediaKindFromMime,
  isVoiceCompatibleAudio: isVoiceMessageCompatibleAudio,
  getImageMetadata,
  resizeToJpeg,
};
