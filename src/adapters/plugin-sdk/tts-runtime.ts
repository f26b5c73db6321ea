import { ofRuntime } from "./lib/of-runtime.js";

export type {
  TtsResult,
  TtsResult as TtsStreamResult,
  TtsResult as TtsTelephonyResult,
} from "../../domain/contract/capabilities.js";

export const listSpeechVoices = ofRuntime("tts", "listVoices");
export const prepareTtsRequest = ofRuntime("tts", "prepareTtsRequest");
export const textToSpeech = ofRuntime("tts", "textToSpeech");
export const textToSpeechStream = ofRuntime("tts", "textToSpeechStream");
export const textToSpeechTelephony = ofRuntime("tts", "textToSpeechTelephony");
