import { providerLookups } from "./lib/providers/lookups.js";

export * from "./lib/generation/core.js";
export { parseGenerationModelRef as parseImageGenerationModelRef } from "./lib/generation/model-ref.js";
export { resolveApiKeyForProvider } from "./lib/providers/auth/requests.js";

export const { list: listImageGenerationProviders, get: getImageGenerationProvider } = providerLookups(
  "registerImageGenerationProvider",
);
