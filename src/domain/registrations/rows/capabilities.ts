import type { CapabilityApi } from "../../contract/capabilities.js";
import { inactive } from "../../inactive.js";
import { func, listOf, oneOf, optional } from "../../shape.js";
import { inContract, provider, providerOrFactory } from "../provider-row.js";
import type { Rows } from "../row.js";

export const capabilityRows: Rows<CapabilityApi> = {
  registerSpeechProvider: {
    ...providerOrFactory({ isConfigured: func, synthesize: func }),
    listedAs: "speechProviderIds",
    capability: "speech",
    offeredBy: inContract("speechProviders"),
    inactive: inactive.providers,
  },
  registerMediaUnderstandingProvider: {
    ...provider({ capabilities: optional(listOf(oneOf("image", "audio", "video"))) }),
    listedAs: "mediaUnderstandingProviderIds",
    capability: "media-understanding",
    offeredBy: inContract("mediaUnderstandingProviders"),
    inactive: inactive.providers,
  },
  registerImageGenerationProvider: {
    ...provider({ generateImage: func }),
    listedAs: "imageGenerationProviderIds",
    capability: "image-generation",
    offeredBy: inContract("imageGenerationProviders"),
    inactive: inactive.providers,
  },
  registerMusicGenerationProvider: {
    ...provider({ generateMusic: func }),
    listedAs: "musicGenerationProviderIds",
    capability: "music-generation",
    offeredBy: inContract("musicGenerationProviders"),
    inactive: inactive.providers,
  },
  registerVideoGenerationProvider: {
    ...provider({ generateVideo: func }),
    listedAs: "videoGenerationProviderIds",
    capability: "video-generation",
    offeredBy: inContract("videoGenerationProviders"),
    inactive: inactive.providers,
  },
  registerWebFetchProvider: {
    ...provider({ createTool: func }),
    listedAs: "webFetchProviderIds",
    offeredBy: inContract("webFetchProviders"),
    inactive: inactive.providers,
  },
  registerWebSearchProvider: {
    ...provider({ createTool: func }),
    listedAs: "webSearchProviderIds",
    capability: "web-search",
    offeredBy: inContract("webSearchProviders"),
    inactive: inactive.providers,
  },
};
