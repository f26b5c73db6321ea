import * as Effect from "effect/Effect";
import { deliveryKey, type InboundMessage, readMessage } from "../../domain/channels/message.js";
import { channelNamed } from "../../domain/channels/registry.js";
import { apologyFor, isEmpty, threaded } from "../../domain/channels/replies.js";
import { sendPolicyFor } from "../../domain/channels/send-policy.js";
import { parseCommand } from "../../domain/chat/matching.js";
import type { ChannelHost, DispatchResult } from "../../domain/contract/channel-host.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { messageOf } from "../../domain/text.js";
import { sessionFor } from "../../domain/turns/request.js";
import type { ChannelEngine } from "../../services/channels/channels.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Storage } from "../../services/ports/storage.js";
import { makeInOrder } from "../bridge/in-order.js";
import type { AccountKeeper } from "./accounts.js";
import type { Exchange } from "./exchange.js";
import type { ChannelParts } from "./parts.js";
import type { SessionRoutes } from "./session-routes.js";

/** The messages that some host has taken. Platforms repeat a delivery for up to a day. */
const SEEN = "channels/seen";
const SEEN_FOR_MS = 24 * 60 * 60_000;

const MAX_TEXT_LENGTH = 1_000_000;
const MAX_KEY_LENGTH = 4_096;

const QUEUES = { tool: "sendToolResult", block: "sendBlockReply", final: "sendFinalReply" } as const;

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

export interface InboundSteps {
  readonly accounts: AccountKeeper;
  readonly claim: (exchange: Exchange) => Effect.Effect<boolean, Problem>;
  readonly answer: (exchange: Exchange) => Effect.Effect<void, Problem>;
  readonly routes: SessionRoutes;
  readonly announce: ChannelEngine["announce"];
}

/** Takes each message once, and sees it through to its replies. */
export const makeInbound = Effect.fnUntraced(function* (parts: ChannelParts, steps: InboundSteps) {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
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

  const open = Effect.fnUntraced(function* (
    { ctx, dispatcher, replyOptions: options = {} }: Parameters<ChannelHost["dispatch"]>[0],
    message: InboundMessage,
  ) {
    const { conversation, chatType, messageId, typed } = message;
    const sessionKey = [parseCommand(typed) && ctx.CommandTargetSessionKey, ctx.SessionKey].find(isText);
    const session = yield* sessionFor(config.roster, { sessionKey });
    const channel = channelNamed(parts.list(), conversation.channel);
    const place = { sessionKey: session.sessionKey, channel: conversation.channel, chatType };
    const maySend = sendPolicyFor(config.settings.session?.sendPolicy, place) === "allow";
    const threading = channel?.plugin.threading;
    const about = { cfg: config.current(), accountId: conversation.accountId, chatType };
    const mode = threading?.resolveReplyToMode
      ? channel &&
        (yield* parts.ask(channel, "threading.resolveReplyToMode", () => threading.resolveReplyToMode(about)))
      : about.cfg.channels?.[conversation.channel]?.replyToMode;

    const tell: Exchange["tell"] = (call) => {
      const run = async () => (channel ? channel.owner.enter(call) : call());
      run().catch((thrown: unknown) =>
        reporter.log({
          level: "warn",
          source: conversation.channel,
          message: `A reply callback failed: ${messageOf(thrown)}`,
        }),
      );
    };

    const tenure = () => channel && steps.accounts.ownershipOf(channel.id)?.tenureOf(conversation.accountId);
    const firstTenure = isShared ? tenure() : undefined;

    /** A turn may outlast a reload or a take-over, and with it the connection that its message came on. */
    const isOrphaned = (): boolean =>
      channel !== undefined &&
      (channelNamed(parts.list(), channel.id)?.owner !== channel.owner ||
        (firstTenure !== undefined && tenure() !== firstTenure) ||
        (plugins.handover(channel.owner.id) !== undefined && !activity.isBusy(channel.owner.generation)));

    const orphans: ReplyPayload[] = [];
    let count = 0;
    const reply: Exchange["reply"] = (given, kind = "final") => {
      if (!maySend || isEmpty(given)) return;
      const payload = threaded(given, count++, mode, messageId);
      if (isOrphaned()) orphans.push(payload);
      else tell(() => dispatcher[QUEUES[kind]](payload));
    };
    const runId = [options.runId].find(isText) ?? crypto.randomUUID();
    const exchange: Exchange = { ctx, message, session, runId, channel, dispatcher, options, maySend, tell, reply };
    return { exchange, orphans };
  });

  const serve = Effect.fnUntraced(function* (exchange: Exchange) {
    const { message, session, options, tell, maySend } = exchange;
    if (yield* steps.claim(exchange)) return;
    if (!isText(message.forAgent) && message.media.length === 0 && !options.images?.length) return;
    yield* inOrder(session.sessionKey, steps.routes.follow(session, message));
    if (maySend && !options.suppressTyping) tell(() => options.onReplyStart?.());
    yield* steps.answer(exchange);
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
    const { exchange, orphans } = yield* open(params, message);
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
    if (orphans.length === 0) return;
    yield* steps.announce({ ...conversation, to, sessionKey, payloads: orphans, trustsMedia: true });
  });

  const dispatch: ChannelEngine["dispatch"] = (params) =>
    Effect.map(activity.admitHeld(receive(params)), (): DispatchResult => {
      const counts = params.dispatcher.getQueuedCounts();
      return { queuedFinal: counts.final > 0, counts };
    });

  return dispatch;
});
