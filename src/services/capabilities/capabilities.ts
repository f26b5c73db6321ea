import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Attempt } from "../../domain/capabilities/attempts.js";
import type { GenerationKind } from "../../domain/capabilities/families/generation.js";
import type { CapabilityTool } from "../../domain/capabilities/tool-names.js";
import type { Session } from "../../domain/config/agents.js";
import type {
  CapabilityRuntime,
  Generated,
  GeneratedAsset,
  GenerateParams,
  MediaFileParams,
  MediaKind,
  SpeechParams,
  TtsResult,
  WebParams,
} from "../../domain/contract/capabilities.js";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import type { Open } from "../../domain/contract/values.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Caller } from "../../domain/tools/call.js";
import type { MediaFile, MediaFiles, Reach, StoredMedia } from "../ports/media-access.js";

type Work<A> = Effect.Effect<A, Problem>;

/** A namespace of `api.runtime`, with effects in place of its promises. */
type Effectful<Members> = {
  readonly [Name in keyof Members]: Members[Name] extends (params: infer P) => Promise<infer A>
    ? (params: P) => Work<A>
    : never;
};

export type FamilyName = "search" | "fetch" | "speech" | `${MediaKind}-understanding` | `${GenerationKind}-generation`;

/** A provider as listings show it, with those of its own members that describe it. */
export type ProviderStanding = Open<{
  readonly id: string;
  readonly available: true;
  readonly configured: boolean;
  readonly selected: boolean;
  /** How to supply what it needs. */
  readonly lacks?: string;
}>;

export interface Answer<A> {
  readonly provider: string;
  readonly model?: string;
  readonly attempts: ReadonlyArray<Attempt>;
  readonly result: A;
}

export interface CapabilityWork {
  /** The provider's own answer. */
  readonly search: (params: WebParams) => Work<Answer<Record<string, unknown>>>;
  /** The page as `web_fetch` gives it. */
  readonly fetch: (params: WebParams) => Work<Answer<Record<string, unknown>>>;
  /** With the audio in `audioBuffer`. */
  readonly synthesize: (params: SpeechParams) => Work<TtsResult>;
  /** With the audio in the media store, at `audioPath`. */
  readonly speak: (params: SpeechParams) => Work<TtsResult>;
  /** The same, for an operator. A provider, a model or a voice that is named leaves no other to fall back on. */
  readonly convert: (
    params: SpeechParams & { provider?: string; modelId?: string; voiceId?: string },
  ) => Work<TtsResult>;
  /** `provider`, and perhaps `model`, among the params leave no other to fall back on. */
  readonly understand: (kind: MediaKind, params: MediaFileParams, reach: Reach) => Work<Answer<string>>;
  /** Asks a chat model about images, past any plugin's `describeImage`. */
  readonly lookWithModel: (
    params: Open<{
      provider: string;
      model: string;
      prompt?: string;
      images: ReadonlyArray<Open<Pick<MediaFile, "buffer">>>;
    }>,
  ) => Work<{ text: string; model: string }>;
  readonly generate: (kind: GenerationKind, params: GenerateParams) => Work<Generated>;
  /** Saves what was generated. A video that cannot be downloaded keeps its `url`. */
  readonly keep: (
    kind: GenerationKind,
    made: Generated,
    fileName?: string,
  ) => Work<ReadonlyArray<StoredMedia | GeneratedAsset>>;
  readonly read: MediaFiles["read"];
  readonly providers: (family: FamilyName, agentId?: string) => Work<ReadonlyArray<ProviderStanding>>;
  readonly tts: Effectful<CapabilityRuntime["tts"]>;
  readonly mediaUnderstanding: Effectful<CapabilityRuntime["mediaUnderstanding"]>;
}

/** Web search and fetch, speech, and the understanding and making of media, all by plugins' providers. */
export class Capabilities extends Context.Tag("chela/Capabilities")<
  Capabilities,
  {
    /** Its code is loaded on first use. */
    readonly work: Effect.Effect<CapabilityWork>;
    /** The tool, or why it is not offered. Where no plugin has or promises such a provider, this loads nothing. */
    readonly toolFor: (name: CapabilityTool, caller: Caller & Session) => Work<AnyAgentTool>;
  }
>() {}
