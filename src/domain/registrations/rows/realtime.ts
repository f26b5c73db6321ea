import type { RealtimeApi } from "../../contract/realtime.js";
import { func, listOf, text } from "../../shape.js";
import { inContract, provider, providerOrFactory } from "../provider-row.js";
import type { Rows } from "../row.js";

export const realtimeRows: Rows<RealtimeApi> = {
  registerRealtimeTranscriptionProvider: {
    ...providerOrFactory({ isConfigured: func, createSession: func }),
    listedAs: "realtimeTranscriptionProviderIds",
    capability: "realtime-transcription",
    offeredBy: inContract("realtimeTranscriptionProviders"),
  },
  registerRealtimeVoiceProvider: {
    ...providerOrFactory({ isConfigured: func, createBridge: func }),
    listedAs: "realtimeVoiceProviderIds",
    capability: "realtime-voice",
    offeredBy: inContract("realtimeVoiceProviders"),
  },
  registerTranscriptSourceProvider: {
    ...provider({ sourceKinds: listOf(text) }),
    listedAs: "transcriptSourceProviderIds",
    capability: "transcript-source",
    offeredBy: inContract("transcriptSourceProviders"),
  },
};
