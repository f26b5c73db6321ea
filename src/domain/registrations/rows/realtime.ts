import type { RealtimeApi } from "../../contract/realtime.js";
import { inactive } from "../../inactive.js";
import { func, listOf, text } from "../../shape.js";
import { inContract, provider, providerOrFactory } from "../provider-row.js";
import type { Rows } from "../row.js";

export const realtimeRows: Rows<RealtimeApi> = {
  registerRealtimeTranscriptionProvider: {
    ...providerOrFactory({ isConfigured: func, createSession: func }),
    listedAs: "realtimeTranscriptionProviderIds",
    capability: "realtime-transcription",
    offeredBy: inContract("realtimeTranscriptionProviders"),
    inactive: inactive.providers,
  },
  registerRealtimeVoiceProvider: {
    ...providerOrFactory({ isConfigured: func, createBridge: func }),
    listedAs: "realtimeVoiceProviderIds",
    capability: "realtime-voice",
    offeredBy: inContract("realtimeVoiceProviders"),
    inactive: inactive.providers,
  },
  registerTranscriptSourceProvider: {
    ...provider({ sourceKinds: listOf(text) }),
    listedAs: "transcriptSourceProviderIds",
    capability: "transcript-source",
    offeredBy: inContract("transcriptSourceProviders"),
    inactive: inactive.providers,
  },
};
