import { providerLookups } from "./lib/providers/lookups.js";

export * from "./lib/generation/core.js";
export { parseGenerationModelRef as parseMusicGenerationModelRef } from "./lib/generation/model-ref.js";

export const { list: listMusicGenerationProviders, get: getMusicGenerationProvider } = providerLookups(
  "registerMusicGenerationProvider",
);
