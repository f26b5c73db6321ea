import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { Choice } from "../../domain/capabilities/family.js";
import type {
  TranscriptOutcome,
  TranscriptSessionDescriptor,
  TranscriptSourceLocator,
  TranscriptSourceProvider,
  TranscriptUtterance,
} from "../../domain/contract/realtime.js";
import { isText } from "../../domain/data.js";
import { RealtimeError, unsupported } from "../../domain/realtime/errors.js";
import type { CaptureEvent } from "../../domain/realtime/events.js";
import { sourceFamily } from "../../domain/realtime/families.js";
import { type CaptureOptions, type ImportOptions, shapes } from "../../domain/realtime/requests.js";
import { utteranceOf } from "../../domain/realtime/utterances.js";
import { boolean, object } from "../../domain/shape.js";
import type { Realtime, RealtimeSession } from "../../services/capabilities/realtime.js";
import { Activity } from "../../services/host/activity.js";
import { Providers } from "../../services/plugins/providers.js";
import type { Line } from "./line.js";
import { type Switchboard, valid } from "./switchboard.js";

type Source = Choice<TranscriptSourceProvider, undefined>;

type Described = Omit<TranscriptSessionDescriptor, "sessionId">;

/** Whoever reaches the host's API or its gateway is an operator. */
const CALLER = { kind: "operator", source: "local" };

/** Anything but a plain yes is a no. */
const granted = <Success>(outcome: TranscriptOutcome<Success> | undefined): Success => {
  if (outcome?.ok === true) return outcome;
  throw new Error(isText(outcome?.error) ? outcome.error : "It gave no reason.");
};

const permitted = async ({ provider, config: cfg }: Source, action: string, asked: TranscriptSourceLocator) => {
  const source: TranscriptSourceLocator = { ...asked, providerId: provider.id };
  const { accessControl } = provider;
  if (!accessControl) return source;
  source.accountId = granted(accessControl.resolveAccountId({ cfg, source })).value ?? source.accountId;
  granted(await accessControl.authorize({ action, caller: { ...CALLER }, cfg, source }));
  return source;
};

const connectSource =
  (described: Described) =>
  async (
    { provider, config: cfg, timeoutMs }: Source,
    line: Line<CaptureEvent>,
  ): Promise<RealtimeSession<CaptureEvent>> => {
    const { id: sessionId } = line;
    const controller = new AbortController();
    let state: "starting" | "started" | "over" = "starting";
    const starting = provider.start?.({
      cfg,
      session: { ...described, sessionId },
      abortSignal: controller.signal,
      startupWaitMs: timeoutMs,
      onUtterance: line.hear({}, (given) => ({ type: "utterance", utterance: utteranceOf(given, sessionId) })),
      onStatus: line.hear({ status: object({ active: boolean }) }, ({ active, message }) => {
        line.emit({ type: "status", active, ...(isText(message) && { message: line.cleaned(message) }) });
        if (active) return undefined;
        state = "over";
        return void line.end();
      }),
    });
    // A start that succeeds after the host has given up on it is still stopped.
    line.release = async () => {
      if (state === "starting") controller.abort();
      const started = await Promise.resolve(starting).catch(() => undefined);
      try {
        if (started?.ok === true && state !== "over" && provider.stop)
          granted(await provider.stop({ cfg, sessionId, source: described.source, reason: "closed" }));
      } finally {
        controller.abort();
      }
    };
    granted(await starting);
    if (state === "starting") state = "started";
    return line.session;
  };

export const makeSources = ({
  engine,
  open,
}: Switchboard): Effect.Effect<Pick<Realtime["Type"], "capture" | "importTranscript">, never, Activity | Providers> =>
  Effect.zipWith(Activity, Providers, (activity, providers) => {
    /** The source has the method, and its own policy allows the call. */
    const admitted = Effect.fnUntraced(function* (method: "start" | "importTranscript", options: CaptureOptions) {
      const choice = yield* engine.first(sourceFamily, { only: { provider: options.source.providerId } });
      const { provider, owner, timeoutMs } = choice;
      if (typeof provider[method] !== "function")
        return yield* unsupported(`The source "${provider.id}" has no ${method}.`, "Choose another source.");
      const action = method === "start" ? method : "import";
      const source = yield* Effect.catchTag(
        providers.call(owner, { what: `${provider.id}'s check of access`, timeoutMs }, () =>
          permitted(choice, action, options.source),
        ),
        "ProviderFault",
        ({ message }) => new RealtimeError({ code: "realtime_refused", message, fix: "See the plugin's settings." }),
      );
      const startedAt = new Date(yield* Clock.currentTimeMillis).toISOString();
      return { source, title: options.title, startedAt } satisfies Described;
    });

    const capture = Effect.fnUntraced(function* (options: CaptureOptions) {
      yield* valid(shapes.capture, "options", options);
      const described = yield* admitted("start", options);
      return yield* open(sourceFamily, described.source.providerId, connectSource(described));
    });

    const importTranscript = Effect.fnUntraced(function* (options: ImportOptions) {
      yield* valid(shapes.import, "options", options);
      const { text, speakerLabel } = options;
      const session = { ...(yield* admitted("importTranscript", options)), sessionId: crypto.randomUUID() };
      const read = async ({ provider, config: cfg }: Source): Promise<ReadonlyArray<TranscriptUtterance>> => {
        const given: unknown = await provider.importTranscript?.({ cfg, session, text, speakerLabel });
        if (!Array.isArray(given)) throw new Error("importTranscript must give a list.");
        return given.map((utterance) => utteranceOf(utterance, session.sessionId));
      };
      return (yield* engine.run(sourceFamily, { only: { provider: session.source.providerId } }, read)).value;
    });

    return {
      capture: (options) => activity.admit(capture(options)),
      importTranscript: (options) => activity.admit(importTranscript(options)),
    };
  });
