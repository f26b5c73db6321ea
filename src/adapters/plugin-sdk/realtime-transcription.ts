import type { RealtimeTranscriptionProviderPlugin } from "../../domain/contract/realtime.js";
import { providerLookups } from "./lib/providers/lookups.js";

export { normalizeOptionalLowercaseString as normalizeRealtimeTranscriptionProviderId } from "./lib/coerce/strings.js";
export * from "./lib/realtime/transcription-socket.js";

export const {
  list: listRealtimeTranscriptionProviders,
  get: getRealtimeTranscriptionProvider,
  canonicalize: canonicalizeRealtimeTranscriptionProviderId,
} = providerLookups<RealtimeTranscriptionProviderPlugin>("registerRealtimeTranscriptionProvider");
