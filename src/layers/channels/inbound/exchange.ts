import * as Effect from "effect/Effect";
import type { InboundMessage } from "../../../domain/channels/message.js";
import { type Channel, channelNamed } from "../../../domain/channels/registry.js";
import { isEmpty, threaded } from "../../../domain/channels/replies.js";
import { sendPolicyFor } from "../../../domain/channels/send-policy.js";
import { parseCommand } from "../../../domain/chat/matching.js";
import type { Session } from "../../../domain/config/agents.js";
import type {
  ChannelHost,
  InboundContext,
  ReplyDispatcher,
  ReplyKind,
  ReplyOptions,
} from "../../../domain/contract/channel-host.js";
import type { ReplyPayload } from "../../../domain/contract/values.js";
import { isText } from "../../../domain/data.js";
import { messageOf } from "../../../domain/text.js";
import { sessionFor } from "../../../domain/turns/request.js";
import { Activity } from "../../../services/host/activity.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Replicas } from "../../../services/host/replicas.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import type { AccountKeeper } from "../accounts/accounts.js";
import type { ChannelParts } from "../parts.js";

/** One inbound message, on its way to its answer. */
export interface Exchange {
  readonly ctx: InboundContext;
  readonly message: InboundMessage;
  readonly session: Session;
  readonly runId: string;
  /** Nothing for a plugin that dispatches under a name which it has not registered. */
  readonly channel: Channel | undefined;
  readonly dispatcher: ReplyDispatcher;
  readonly options: ReplyOptions;
  /** False where `session.sendPolicy` denies it. The turn is run all the same. */
  readonly maySend: boolean;
  /** Calls the channel's code without waiting for it. What it throws is logged. */
  readonly tell: (call: () => unknown) => void;
  /** Queues a reply, unless it is empty or may not be sent. */
  readonly reply: (payload: ReplyPayload, kind?: ReplyKind) => void;
  /** The replies that could not be queued, since the connection that the message came on was gone. */
  readonly orphans: ReadonlyArray<ReplyPayload>;
}

const QUEUES = { tool: "sendToolResult", block: "sendBlockReply", final: "sendFinalReply" } as const;

/** Gives the way to open an exchange, which settles the message's session and the way back for its replies. */
export const makeExchangeOpener = Effect.fnUntraced(function* (parts: ChannelParts, accounts: AccountKeeper) {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const { isShared } = yield* Replicas;
  const reporter = yield* Reporter;

  return Effect.fnUntraced(function* (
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

    const tenure = () => channel && accounts.ownershipOf(channel.id)?.tenureOf(conversation.accountId);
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
    return {
      ctx,
      message,
      session,
      runId,
      channel,
      dispatcher,
      options,
      maySend,
      tell,
      reply,
      orphans,
    } satisfies Exchange;
  });
});
