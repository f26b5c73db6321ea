export { unlinkIfExists } from "./lib/files/folders.js";
export { readByteStreamWithLimit, readResponseTextSnippet, readResponseWithLimit } from "./lib/http/streams.js";
export * from "./lib/media/agent-payload.js";
export * from "./lib/media/base64.js";
export * from "./lib/media/direct-outbound.js";
export * from "./lib/media/download.js";
export { readRemoteMediaBuffer as fetchRemoteMedia } from "./lib/media/download.js";
export {
  MEDIA_FFMPEG_MAX_AUDIO_DURATION_SECS,
  type MediaExecOptions,
  parseFfprobeCodecAndSampleRate,
  probeVideoDimensions,
  resolveFfmpegBin,
  runFfmpeg,
  runFfprobe,
  transcodeAudioBufferToOpus,
} from "./lib/media/ffmpeg.js";
export * from "./lib/media/image-resize.js";
export * from "./lib/media/image-size.js";
export { isInboundPathAllowed, normalizeInboundPathRoots } from "./lib/media/inbound-paths.js";
export {
  isGifMedia,
  isVoiceMessageCompatibleAudio,
  isVoiceMessageCompatibleAudio as isVoiceCompatibleAudio,
  kindFromMime,
} from "./lib/media/kinds.js";
export {
  createScopedChannelMediaMaxBytesResolver,
  MAX_AUDIO_BYTES,
  MAX_DOCUMENT_BYTES,
  MAX_IMAGE_BYTES,
  MAX_VIDEO_BYTES,
  MEDIA_MAX_BYTES,
  maxBytesForKind,
  resolveChannelMediaMaxBytes,
} from "./lib/media/limits.js";
export { LocalMediaAccessError } from "./lib/media/local-files.js";
export {
  buildOutboundMediaLoadOptions,
  type OutboundMediaAccess,
  resolveOutboundAttachmentFromUrl,
  saveMediaSource,
} from "./lib/media/outbound.js";
export * from "./lib/media/png.js";
export * from "./lib/media/polls.js";
export {
  getAgentScopedMediaLocalRoots,
  getAgentScopedMediaLocalRootsForSources,
  getDefaultMediaLocalRoots,
  getDefaultMediaLocalRoots as getDefaultLocalRoots,
  getMediaDir,
} from "./lib/media/roots.js";
export * from "./lib/media/store.js";
export * from "./media-mime.js";
