import type {
  RealtimeVoiceResponseOutcome,
  RealtimeVoiceRole,
  RealtimeVoiceToolCallEvent,
  TranscriptUtterance,
} from "../contract/realtime.js";
import { EVENT_OVERHEAD_BYTES } from "./limits.js";

export type TranscriptionEvent =
  | { readonly type: "speechStart" }
  /** One that is not `final` is a guess, which later ones replace. */
  | { readonly type: "transcript"; readonly text: string; readonly final: boolean };

export type VoiceEvent =
  | { readonly type: "ready" }
  | { readonly type: "audio"; readonly audio: Uint8Array }
  /** Drop the audio that has not been played. */
  | { readonly type: "clear"; readonly reason?: string }
  /** Acknowledge it once the audio before it has been played. */
  | { readonly type: "mark"; readonly markName: string }
  | { readonly type: "transcript"; readonly role: RealtimeVoiceRole; readonly text: string; readonly final: boolean }
  | ({ readonly type: "toolCall" } & Readonly<RealtimeVoiceToolCallEvent>)
  | { readonly type: "toolResult"; readonly callId: string; readonly result: unknown; readonly final: boolean }
  | ({ readonly type: "responseDone" } & Readonly<Omit<RealtimeVoiceResponseOutcome, "error" | "reason">>);

export type CaptureEvent =
  | { readonly type: "utterance"; readonly utterance: TranscriptUtterance }
  | { readonly type: "status"; readonly active: boolean; readonly message?: string };

export type RealtimeEvent = TranscriptionEvent | VoiceEvent | CaptureEvent;

/** Roughly the memory that it holds while it waits. */
export const weightOf = (event: RealtimeEvent): number =>
  EVENT_OVERHEAD_BYTES + (event.type === "audio" ? event.audio.length : JSON.stringify(event).length);
