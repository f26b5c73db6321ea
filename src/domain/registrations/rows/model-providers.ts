import type { ModelProviderApi } from "../../contract/model-providers.js";
import { providersIn } from "../../models/offers.js";
import { args, filledListOf, func, listOf, object, oneOf, optional, text } from "../../shape.js";
import { inSetupModuleToo, provider } from "../provider-row.js";
import type { Rows } from "../row.js";
import { textTransforms } from "./providers.js";

const catalog = optional(object({ run: func }));

export const modelProviderRows: Rows<ModelProviderApi> = {
  registerProvider: {
    ...provider({
      auth: optional(listOf(object({ id: text, run: func }))),
      catalog,
      staticCatalog: catalog,
      discovery: catalog,
      textTransforms: optional(textTransforms),
    }),
    passes: inSetupModuleToo,
    listedAs: "providerIds",
    capability: "text-inference",
    offeredBy: providersIn,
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
    names: (given) => [given.provider.trim()],
    duplicate: "owner-adds",
    keys: (given) => given.kinds.map((kind) => `${given.provider.trim()} ${kind}`),
    offeredBy: ({ providers = [] }) => providers,
  },
};
