export * from "./lib/realtime/output-activity.js";
export { isRealtimeVoiceAudioAudible } from "./lib/realtime/pcm.js";
