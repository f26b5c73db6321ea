import type { CapabilityApi } from "../contract/capabilities.js";

/** The tools that the host offers over providers, each with the method that registers them. */
export const CAPABILITY_TOOLS = {
  web_search: "registerWebSearchProvider",
  web_fetch: "registerWebFetchProvider",
  tts: "registerSpeechProvider",
  view_image: "registerMediaUnderstandingProvider",
  image_generate: "registerImageGenerationProvider",
  music_generate: "registerMusicGenerationProvider",
  video_generate: "registerVideoGenerationProvider",
} as const satisfies Record<string, keyof CapabilityApi>;

export type CapabilityTool = keyof typeof CAPABILITY_TOOLS;
