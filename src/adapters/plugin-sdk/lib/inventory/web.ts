export const webSubpaths = {
  "image-generation-runtime": "private",
  "media-generation-runtime": "private",
  "tts-runtime": "private",
  "video-generation-runtime": "private",
  "web-content-extractor": "private",
} as const;
