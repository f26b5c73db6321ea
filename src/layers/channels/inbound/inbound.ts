import * as Effect from "effect/Effect";
import { deliveryKey, readMessage } from "../../../domain/channels/message.js";
import { apologyFor } from "../../../domain/channels/replies.js";
import type { ChannelHost, DispatchResult } from "../../../domain/contract/channel-host.js";
import { isText } from "../../../domain/data.js";
import { type Problem, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../../domain/errors.js";
import type { ChannelEngine } from "../../../services/channels/channels.js";
import { Activity } from "../../../services/host/activity.js";
import { Replicas } from "../../../services/host/replicas.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Storage } from "../../../services/ports/storage.js";
import { makeInOrder } from "../../bridge/in-order.js";
import type { AccountKeeper } from "../accounts/accounts.js";
import type { ConversationBindings } from "../bindings.js";
import type { OutboundMedia } from "../outbound/media.js";
import type { ChannelParts } from "../parts.js";
import type { SessionRoutes } from "../session-routes.js";
import { makeAnswer } from "./answer.js";
import { makeClaims } from "./claims.js";
import { type Exchange, makeExchangeOpener } from "./exchange.js";

/** The messages that some host has taken. Platforms repeat a delivery for up to a day. */
const SEEN = "channels/seen";
const SEEN_FOR_MS = 24 * 60 * 60_000;

const MAX_TEXT_LENGTH = 1_000_000;
const MAX_KEY_LENGTH = 4_096;

const invalid = (why: string): Problem => ({
  code: "channel_message_invalid",
  message: `The inbound message ${why}.`,
  fix: "Mend the channel plugin.",
});

const untilAborted = <E>(work: Effect.Effect<void, E>, signal?: AbortSignal): Effect.Effect<void, E> => {
  if (!signal) return work;
  const aborted = Effect.async<void>((resume, settled) =>
    signal.addEventListener("abort", () => resume(Effect.void), { signal: settled }),
  );
  return signal.aborted ? Effect.void : Effect.raceFirst(aborted, work);
};

interface Neighbours {
  readonly accounts: AccountKeeper;
  readonly bindings: ConversationBindings;
  readonly media: OutboundMedia;
  readonly routes: SessionRoutes;
  readonly announce: ChannelEngine["announce"];
}

/** A message's whole way: it opens an exchange, is taken once, is offered to plugins, and else is answered by the host. */
export const makeInbound = Effect.fnUntraced(function* (
  parts: ChannelParts,
  { accounts, bindings, media, routes, announce }: Neighbours,
) {
  const open = yield* makeExchangeOpener(parts, accounts);
  const claim = yield* makeClaims(bindings);
  const answer = yield* makeAnswer(parts, media);
  const activity = yield* Activity;
  const { isShared } = yield* Replicas;
  const reporter = yield* Reporter;
  const storage = yield* Storage;
  const clock = yield* Effect.clock;
  /** A session's messages pass each step on the store in their order. Plugins' steps hold up no later message. */
  const inOrder = makeInOrder();

  const isFirst = (key: string | undefined) => {
    const expiresAtMs = clock.unsafeCurrentTimeMillis() + SEEN_FOR_MS;
    return key
      ? storage.commit([{ op: "put", space: SEEN, key, value: null, expiresAtMs, ifRevision: null }])
      : Effect.succeed(true);
  };

  const serve = Effect.fnUntraced(function* (exchange: Exchange) {
    const { message, session, options, tell, maySend } = exchange;
    if (yield* claim(exchange)) return;
    if (!isText(message.forAgent) && message.media.length === 0 && !options.images?.length) return;
    yield* inOrder(session.sessionKey, routes.follow(session, message));
    if (maySend && !options.suppressTyping) tell(() => options.onReplyStart?.());
    yield* answer(exchange);
  });

  /** A channel with a queue offers the message again, unless it has been marked as seen. Any other has lost it. */
  const refuse = ({ message, options, reply }: Exchange, problem: Problem): void => {
    const cause = `A message on ${message.conversation.channel} was not taken: ${problem.message}`;
    reporter.incident({ ...problemOf(problem), level: "error", message: cause });
    if (!options.turnAdoptionLifecycle || problem.code === "storage_outcome_unknown") reply(apologyFor(problem));
  };

  const receive = Effect.fnUntraced(function* (params: Parameters<ChannelHost["dispatch"]>[0]) {
    const message = readMessage(params.ctx);
    if (!message) return yield* Effect.fail(invalid("names no channel in OriginatingChannel, Surface or Provider"));
    const exchange = yield* open(params, message);
    const { conversation, to, typed, forAgent } = message;
    const { sessionKey } = exchange.session;
    const key = deliveryKey(message, sessionKey);
    if (Math.max(typed.length, forAgent.length) > MAX_TEXT_LENGTH || (key?.length ?? 0) > MAX_KEY_LENGTH) {
      return yield* Effect.fail(
        invalid(`has over ${MAX_TEXT_LENGTH} characters, or over ${MAX_KEY_LENGTH} in its ids`),
      );
    }
    const isNew = yield* Effect.tapError(inOrder(sessionKey, isFirst(key)), (why) =>
      Effect.sync(() => isShared && refuse(exchange, why)),
    );
    // A channel with a queue of its own may now forget the message.
    exchange.tell(() => exchange.options.turnAdoptionLifecycle?.onAdopted());
    if (!isNew) return;
    parts.activity.recordActivity({ ...conversation, direction: "inbound" });
    yield* Effect.catchAll(untilAborted(serve(exchange), exchange.options.abortSignal), (problem) =>
      Effect.sync(() => {
        if (!(problem instanceof HostUnavailable)) reporter.incident({ ...problemOf(problem), level: "error" });
        exchange.reply(apologyFor(problem));
      }),
    );
    if (exchange.orphans.length === 0) return;
    yield* announce({ ...conversation, to, sessionKey, payloads: exchange.orphans, trustsMedia: true });
  });

  const dispatch: ChannelEngine["dispatch"] = (params) =>
    Effect.map(activity.admitHeld(receive(params)), (): DispatchResult => {
      const counts = params.dispatcher.getQueuedCounts();
      return { queuedFinal: counts.final > 0, counts };
    });

  return dispatch;
});
