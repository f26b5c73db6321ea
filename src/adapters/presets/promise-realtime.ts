import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import type { TranscriptUtterance } from "../../domain/contract/realtime.js";
import type { ProviderInfo, RealtimeCatalog } from "../../domain/realtime/catalog.js";
import type { CaptureEvent } from "../../domain/realtime/events.js";
import type {
  CaptureOptions,
  ImportOptions,
  TranscriptionOptions,
  VoiceOptions,
} from "../../domain/realtime/requests.js";
import {
  Realtime,
  type RealtimeSession,
  type TranscriptionSession,
  type VoiceSession,
} from "../../services/capabilities/realtime.js";
import { check } from "./argument-checks.js";
import type { OpenHost } from "./promise-core.js";

type Promised<Member> =
  Member extends Effect.Effect<void, unknown>
    ? () => Promise<void>
    : Member extends (...args: infer Args) => Effect.Effect<void, unknown>
      ? (...args: Args) => Promise<void>
      : Member;

/** A session, with methods that give promises. Leaving a loop over it does not close it, and the next loop reads on. */
type LiveSession<Session> =
  Session extends RealtimeSession<infer Event>
    ? { readonly [Key in Exclude<keyof Session, "events">]: Promised<Session[Key]> } & AsyncIterable<Event> &
        AsyncDisposable
    : never;

/** `signal` gives up the wait for the provider. It does not close a session that has been given. */
type Abortable<Options> = Options & { readonly signal?: AbortSignal };

export interface HostRealtime {
  catalog(): Promise<RealtimeCatalog>;
  sources(): Promise<ReadonlyArray<ProviderInfo>>;
  /** Speech to text. */
  transcribe(options?: Abortable<TranscriptionOptions>): Promise<LiveSession<TranscriptionSession>>;
  /** Speech to speech. */
  converse(options?: Abortable<VoiceOptions>): Promise<LiveSession<VoiceSession>>;
  /** Follows a transcript source, such as a meeting. */
  capture(options: Abortable<CaptureOptions>): Promise<LiveSession<RealtimeSession<CaptureEvent>>>;
  importTranscript(options: Abortable<ImportOptions>): Promise<ReadonlyArray<TranscriptUtterance>>;
}

export const promiseRealtime = ({ services, settle }: OpenHost): HostRealtime => {
  const realtime = Context.get(services, Realtime);

  const promised = (member: unknown): unknown => {
    if (Effect.isEffect(member)) return () => settle(member as Effect.Effect<void>);
    return typeof member === "function" ? (...args: unknown[]) => settle(member(...args)) : member;
  };

  const live = <Session extends RealtimeSession<unknown>>({ events, ...members }: Session): LiveSession<Session> =>
    ({
      ...Object.fromEntries(Object.entries(members).map(([name, member]) => [name, promised(member)])),
      async *[Symbol.asyncIterator]() {
        for (;;) {
          const next = await settle(Stream.runHead(events));
          if (next._tag === "None") return;
          yield next.value;
        }
      },
      [Symbol.asyncDispose]: () => settle(members.close),
    }) as unknown as LiveSession<Session>;

  /** The scope is never closed after a success: the session's own `close` does all that it would. */
  const calling =
    <Options, A>(call: (options: Options) => Effect.Effect<A, unknown, Scope.Scope>) =>
    async (given = {} as Abortable<Options>): Promise<A> => {
      check.realtime(given);
      const { signal, ...options } = given;
      const scope = Effect.runSync(Scope.make());
      const work = Scope.extend(call(options as Options), scope);
      return settle(
        Effect.onError(work, () => Scope.close(scope, Exit.void)),
        signal,
      );
    };

  return {
    catalog: () => settle(realtime.catalog),
    sources: () => settle(realtime.sources),
    transcribe: calling((options: TranscriptionOptions) => Effect.map(realtime.transcribe(options), live)),
    converse: calling((options: VoiceOptions) => Effect.map(realtime.converse(options), live)),
    capture: calling((options: CaptureOptions) => Effect.map(realtime.capture(options), live)),
    importTranscript: calling(realtime.importTranscript),
  };
};
