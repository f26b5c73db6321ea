import type { CapabilityApi } from "../../contract/capabilities.js";
import { func, listOf, oneOf, optional } from "../../shape.js";
import { inContract, provider, providerOrFactory } from "../provider-row.js";
import type { Rows } from "../row.js";

export const capabilityRows: Rows<CapabilityApi> = {
  registerSpeechProvider: {
    ...providerOrFactory({ isConfigured: func, synthesize: func }),
    listedAs: "speechProviderIds",
    capability: "speech",
    offeredBy: inContract("speechProviders"),
  },
  registerMediaUnderstandingProvider: {
    ...provider({ capabilities: optional(listOf(oneOf("image", "audio", "video"))) }),
    listedAs: "mediaUnderstandingProviderIds",
    capability: "media-understanding",
    offeredBy: inContract("mediaUnderstandingProviders"),
  },
  registerImageGenerationProvider: {
    ...provider({ generateImage: func }),
    listedAs: "imageGenerationProviderIds",
    capability: "image-generation",
    offeredBy: inContract("imageGenerationProviders"),
  },
  registerMusicGenerationProvider: {
    ...provider({ generateMusic: func }),
    listedAs: "musicGenerationProviderIds",
    capability: "music-generation",
    offeredBy: inContract("musicGenerationProviders"),
  },
  registerVideoGenerationProvider: {
    ...provider({ generateVideo: func }),
    listedAs: "videoGenerationProviderIds",
    capability: "video-generation",
    offeredBy: inContract("videoGenerationProviders"),
  },
  registerWebFetchProvider: {
    ...provider({ createTool: func }),
    listedAs: "webFetchProviderIds",
    offeredBy: inContract("webFetchProviders"),
  },
  registerWebSearchProvider: {
    ...provider({ createTool: func }),
    listedAs: "webSearchProviderIds",
    capability: "web-search",
    offeredBy: inContract("webSearchProviders"),
  },
};
