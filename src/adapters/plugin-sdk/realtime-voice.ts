import { voiceProviders } from "./lib/realtime/bridge-session.js";

export { normalizeOptionalLowercaseString as normalizeRealtimeVoiceProviderId } from "./lib/coerce/strings.js";
export {
  createRealtimeVoiceBridgeSession,
  resolveConfiguredRealtimeVoiceProvider,
} from "./lib/realtime/bridge-session.js";
export * from "./realtime-voice-activation.js";
export * from "./realtime-voice-provider.js";

export const {
  list: listRealtimeVoiceProviders,
  get: getRealtimeVoiceProvider,
  canonicalize: canonicalizeRealtimeVoiceProviderId,
} = voiceProviders;
