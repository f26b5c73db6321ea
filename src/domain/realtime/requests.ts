import type { RealtimeVoiceAudioFormat, RealtimeVoiceTool, TranscriptSourceLocator } from "../contract/realtime.js";
import {
  all,
  boolean,
  listOf,
  number,
  object,
  oneOf,
  only,
  optional,
  recordOf,
  string,
  text,
  where,
} from "../shape.js";
import { MAX_FRAME_BYTES, MAX_IMPORT_LENGTH } from "./limits.js";

export interface TranscriptionOptions {
  /** An id or an alias. No other provider is then tried. */
  readonly provider?: string;
  readonly model?: string;
  readonly language?: string;
  /** Laid over the provider's settings in the config. */
  readonly providerConfig?: Readonly<Record<string, unknown>>;
}

export interface VoiceOptions extends TranscriptionOptions {
  readonly agentId?: string;
  readonly voice?: string;
  /** Of the audio both ways. The default is `pcm16`, at 24 kHz; `g711_ulaw` is at 8 kHz. */
  readonly encoding?: RealtimeVoiceAudioFormat["encoding"];
  /** `talk.realtime.instructions` follows them. */
  readonly instructions?: string;
  /** The caller answers their calls. */
  readonly tools?: ReadonlyArray<RealtimeVoiceTool>;
}

export interface CaptureOptions {
  readonly source: TranscriptSourceLocator;
  readonly title?: string;
}

export interface ImportOptions extends CaptureOptions {
  readonly text: string;
  readonly speakerLabel?: string;
}

const choosing = {
  provider: optional(text),
  model: optional(text),
  language: optional(text),
  providerConfig: optional(object()),
};

const capturing = { source: all(object({ providerId: text }), recordOf(optional(string))), title: optional(string) };

const upTo = (limit: number, unit: string) =>
  where((given) => (given as ArrayLike<unknown>).length <= limit, `must be at most ${limit} ${unit}`);

/** What callers give, which no compiler need have checked. */
export const shapes = {
  transcription: only(choosing),
  voice: only({
    ...choosing,
    agentId: optional(text),
    voice: optional(text),
    encoding: optional(oneOf("pcm16", "g711_ulaw")),
    instructions: optional(string),
    tools: optional(listOf(object({ type: oneOf("function"), name: text, description: string, parameters: object() }))),
  }),
  capture: only(capturing),
  import: only({
    ...capturing,
    text: all(text, upTo(MAX_IMPORT_LENGTH, "characters")),
    speakerLabel: optional(string),
  }),
  audio: all(
    where((given) => given instanceof Uint8Array, "must be a Uint8Array"),
    upTo(MAX_FRAME_BYTES, "bytes"),
  ),
  timestampMs: optional(number),
  text: all(text, upTo(MAX_FRAME_BYTES, "characters")),
  resultOptions: only({ suppressResponse: optional(boolean), willContinue: optional(boolean) }),
};
