import type { ModelProviderApi } from "../../contract/model-providers.js";
import { inactive } from "../../inactive.js";
import { args, filledListOf, func, listOf, object, oneOf, optional, text } from "../../shape.js";
import { inSetupModuleToo, provider } from "../provider-row.js";
import type { Rows } from "../row.js";

export const modelProviderRows: Rows<ModelProviderApi> = {
  registerProvider: {
    ...provider({ auth: optional(listOf(object({ id: text, run: func }))), catalog: optional(object({ run: func })) }),
    passes: inSetupModuleToo,
    listedAs: "providerIds",
    capability: "text-inference",
    offeredBy: ({ providers = [], activation }) => [...providers, ...(activation?.onProviders ?? [])],
    inactive: inactive.providers,
  },
  registerModelCatalogProvider: {
    shape: args({
      provider: object({
        provider: text,
        kinds: filledListOf(oneOf("text", "voice", "image_generation", "video_generation", "music_generation")),
        staticCatalog: optional(func),
        liveCatalog: optional(func),
      }),
    }),
    names: (catalog) => [catalog.provider.trim()],
    duplicate: "owner-adds",
    keys: (catalog) => catalog.kinds.map((kind) => `${catalog.provider.trim()} ${kind}`),
    inactive: inactive.providers,
    offeredBy: ({ providers = [] }) => providers,
  },
};
