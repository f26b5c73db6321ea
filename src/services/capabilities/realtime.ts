import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type * as Stream from "effect/Stream";
import type { CapabilityError } from "../../domain/capabilities/attempts.js";
import type { RealtimeVoiceToolResultOptions, TranscriptUtterance } from "../../domain/contract/realtime.js";
import type { HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { AudioFormat } from "../../domain/realtime/audio.js";
import type { ProviderInfo, RealtimeCatalog } from "../../domain/realtime/catalog.js";
import type { RealtimeError } from "../../domain/realtime/errors.js";
import type { CaptureEvent, TranscriptionEvent, VoiceEvent } from "../../domain/realtime/events.js";
import type {
  CaptureOptions,
  ImportOptions,
  TranscriptionOptions,
  VoiceOptions,
} from "../../domain/realtime/requests.js";

export type SessionFailure = RealtimeError | HostUnavailable;

export type RealtimeFailure = SessionFailure | CapabilityError | RequiredPluginError;

export interface RealtimeSession<Event> {
  readonly id: string;
  readonly provider: string;
  /** Events wait from the start, and each goes to one reader. After the last, it ends or fails as the session did. */
  readonly events: Stream.Stream<Event, SessionFailure>;
  /** As the end of its scope. It waits up to 5 s for the provider, whose last words still reach `events`. */
  readonly close: Effect.Effect<void>;
}

export interface TranscriptionSession extends RealtimeSession<TranscriptionEvent> {
  readonly audio: AudioFormat;
  readonly sendAudio: (audio: Uint8Array) => Effect.Effect<void, SessionFailure>;
}

export interface VoiceSession extends RealtimeSession<VoiceEvent> {
  readonly audio: AudioFormat;
  readonly model: string | undefined;
  readonly voice: string | undefined;
  /** `timestampMs` is the frame's place in the call, by which a provider tells how much of its answer was heard. */
  readonly sendAudio: (audio: Uint8Array, timestampMs?: number) => Effect.Effect<void, SessionFailure>;
  /** As if the user had said it. */
  readonly sendText: (text: string) => Effect.Effect<void, SessionFailure>;
  /** If it fails, the session goes on, and the call still waits for a result. */
  readonly submitToolResult: (
    callId: string,
    result: unknown,
    options?: RealtimeVoiceToolResultOptions,
  ) => Effect.Effect<void, SessionFailure>;
  readonly acknowledgeMark: (markName: string) => Effect.Effect<void, SessionFailure>;
  /** Stops the answer that is being spoken. */
  readonly interrupt: Effect.Effect<void, SessionFailure>;
}

type Opening<Session> = Effect.Effect<Session, RealtimeFailure, Scope.Scope>;

/**
 * Live sessions with plugins' providers. One is given once it has connected. It ends with its scope, its provider, its
 * plugin's generation or the host, whichever is first, and the provider is told once. Nothing that is said is stored.
 */
export class Realtime extends Context.Tag("chela/Realtime")<
  Realtime,
  {
    readonly catalog: Effect.Effect<RealtimeCatalog, RealtimeFailure>;
    readonly sources: Effect.Effect<ReadonlyArray<ProviderInfo>, RealtimeFailure>;
    /** Speech to text. */
    readonly transcribe: (options?: TranscriptionOptions) => Opening<TranscriptionSession>;
    /** Speech to speech. */
    readonly converse: (options?: VoiceOptions) => Opening<VoiceSession>;
    /** Follows a transcript source, such as a meeting. */
    readonly capture: (options: CaptureOptions) => Opening<RealtimeSession<CaptureEvent>>;
    readonly importTranscript: (
      options: ImportOptions,
    ) => Effect.Effect<ReadonlyArray<TranscriptUtterance>, RealtimeFailure>;
  }
>() {}
