import { providerLookups } from "./lib/providers/lookups.js";

export * from "./lib/generation/core.js";
export { parseGenerationModelRef as parseVideoGenerationModelRef } from "./lib/generation/model-ref.js";

export const { list: listVideoGenerationProviders, get: getVideoGenerationProvider } = providerLookups(
  "registerVideoGenerationProvider",
);
