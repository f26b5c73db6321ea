import * as Effect from "effect/Effect";
import { destinationOf } from "../../../domain/channels/destination.js";
import { isEmpty } from "../../../domain/channels/replies.js";
import { sendPolicyFor } from "../../../domain/channels/send-policy.js";
import { deliveryOf, type Send, senderOf, sendsFor } from "../../../domain/channels/sends.js";
import type { SendReport, SendRequest } from "../../../domain/contract/channel-host.js";
import type { ReplyPayload } from "../../../domain/contract/values.js";
import { isText } from "../../../domain/data.js";
import { type Problem, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { messageOf } from "../../../domain/text.js";
import { sessionFor } from "../../../domain/turns/request.js";
import type { Announcement, ChannelEngine, Screens } from "../../../services/channels/channels.js";
import { Activity } from "../../../services/host/activity.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Replicas } from "../../../services/host/replicas.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { SessionStore } from "../../../services/sessions/session-store.js";
import type { AccountKeeper } from "../accounts/accounts.js";
import { type Account, type Channel, type ChannelParts, notReady } from "../parts.js";
import type { OutboundMedia } from "./media.js";

/** For one call of an adapter, which may be uploading a file. */
const SEND_MS = 120_000;

const cannotSend = ({ id }: Channel, why: string): Problem => ({
  code: "channel_cannot_send",
  message: `The channel "${id}" cannot send this: ${why}`,
  fix: "See the channel's documentation.",
});

const noTarget = (message: string): Problem => ({
  code: "channel_no_target",
  message,
  fix: "Name a channel and a target, or write to the agent from the chat first.",
});

/** What has gone is in `report`, even if the rest fails. */
export type SendAll = (channel: Channel, request: SendRequest, report: SendReport) => Effect.Effect<void, Problem>;

interface OutboundSteps {
  readonly accounts: AccountKeeper;
  readonly screens: Screens;
  readonly media: OutboundMedia;
}

export const makeOutbound = Effect.fnUntraced(function* (
  parts: ChannelParts,
  { accounts, screens, media }: OutboundSteps,
) {
  const { redact } = yield* Reporter;
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const store = yield* SessionStore;

  const call = (
    channel: Channel,
    request: SendRequest,
    payload: ReplyPayload,
    { kind, ...part }: Send,
    nth: number,
  ) => {
    const sender = senderOf(channel.plugin, kind);
    if (!sender) return Effect.fail(cannotSend(channel, `it has no adapter for ${kind}.`));
    const { to, accountId, threadId, silent, forceDocument, sessionKey, mediaLocalRoots = [] } = request;
    return Effect.flatMap(sessionFor(config.roster, { sessionKey }), ({ agentId }) => {
      const localRoots = [...media.rootsOf(agentId), ...mediaLocalRoots];
      const context = {
        ...{ cfg: config.current(), to, accountId, threadId, silent, forceDocument, payload, ...part },
        // Quoting a message once is enough, but the thread is the place of every chunk.
        replyToId: nth === 0 ? (payload.replyToId ?? request.replyToId) : undefined,
        audioAsVoice: payload.audioAsVoice,
        mediaLocalRoots: localRoots,
        mediaAccess: { localRoots },
      };
      return parts.ask(channel, `sending ${kind}`, async () => deliveryOf(channel.id, await sender(context)), SEND_MS);
    });
  };

  const sendOne = Effect.fnUntraced(function* (
    channel: Channel,
    request: SendRequest,
    given: ReplyPayload,
    report: SendReport,
  ) {
    const screened = yield* screens.payload(given, "final", request);
    const payload = screened && (yield* screens.message(screened, request));
    if (!payload) return void report.cancelled++;
    const content = payload.text ?? "";
    yield* Effect.gen(function* () {
      const plan = () => sendsFor(payload, channel.plugin, config.current(), request.accountId);
      const sends = yield* parts.ask(channel, "outbound.chunker", plan);
      if (sends.length === 0) return void report.cancelled++;
      for (const [nth, one] of sends.entries()) report.results.push(yield* call(channel, request, payload, one, nth));
      screens.sent({ content, success: true, messageId: report.results.at(-1)?.messageId }, request);
    }).pipe(
      Effect.tapError(({ message: error }) =>
        Effect.sync(() => screens.sent({ content, success: false, error }, request)),
      ),
    );
  });

  /** A reload waits for it, since it may need the generation's connection. */
  const sendHere: SendAll = (channel, request, report) =>
    activity.using(
      channel.owner.generation,
      Effect.forEach(
        request.payloads.filter((payload) => !isEmpty(payload)),
        (payload) => sendOne(channel, { ...request, channel: channel.id }, payload, report),
        { discard: true },
      ),
    );

  const sendAll = (yield* Replicas).isShared
    ? yield* (yield* Effect.promise(() => import("./forwarding.js"))).makeForwarding(parts, accounts, media, sendHere)
    : sendHere;

  const send: ChannelEngine["send"] = (request) => {
    const report: SendReport = { results: [], cancelled: 0 };
    return Effect.gen(function* () {
      const payloads = yield* Effect.forEach(request.payloads, (payload) => media.located(payload));
      yield* sendAll(yield* parts.channel(request.channel), { ...request, payloads }, report);
    }).pipe(Effect.match({ onSuccess: () => report, onFailure: (why) => ({ ...report, error: problemOf(why) }) }));
  };

  /** With no channel named, the one that is ready, if there is just one. */
  const soleChannel = Effect.gen(function* () {
    const ready = yield* Effect.filter(yield* parts.all, (one) =>
      Effect.match(parts.account(one), { onSuccess: ({ unready }) => !unready, onFailure: () => false }),
    );
    const [only, another] = ready;
    if (only && !another) return only;
    const names = ready.map(({ id }) => id).join(", ");
    return yield* Effect.fail(noTarget(only ? `Several channels are set up: ${names}.` : "No channel is set up."));
  });

  const targetOf = Effect.fnUntraced(function* (channel: Channel, { cfg, accountId }: Account, asked?: string) {
    const { config: adapter, outbound } = channel.plugin;
    const verdict = yield* parts.ask(channel, "outbound.resolveTarget", () => {
      const to = asked?.trim() || adapter.resolveDefaultTo?.({ cfg, accountId });
      if (!isText(to)) return undefined;
      const allowFrom = adapter.resolveAllowFrom?.({ cfg, accountId })?.map(String);
      return (
        outbound?.resolveTarget?.({ cfg, to, allowFrom, accountId, mode: "explicit" }) ?? { ok: true as const, to }
      );
    });
    if (!verdict) return yield* Effect.fail(noTarget(`No target on the channel "${channel.id}" was given.`));
    return verdict.ok ? verdict.to : yield* Effect.fail(cannotSend(channel, redact(messageOf(verdict.error))));
  });

  /** While a reload hands the channel over, it has no connection. */
  const servingChannel = Effect.fnUntraced(function* (name: string | undefined) {
    const found = yield* name ? parts.channel(name) : soleChannel;
    const handover = plugins.handover(found.owner.id);
    if (!handover) return found;
    yield* handover;
    return yield* parts.channel(found.id);
  });

  const announce = Effect.fnUntraced(function* (asked: Announcement) {
    const { answer, payloads: given = [], trustsMedia, dryRun, ...rest } = asked;
    const { agentId, sessionKey } = yield* sessionFor(config.roster, asked);
    const entry = asked.sessionKey ? yield* store.get(sessionKey) : undefined;
    const destination = destinationOf(asked, entry?.deliveryContext);
    // A session that has never had a chat must not be given whichever channel there is.
    if (asked.sessionKey && !destination.channel && !asked.to) {
      return yield* Effect.fail(noTarget(`The session ${sessionKey} has no chat yet.`));
    }
    const channel = yield* servingChannel(destination.channel);
    const account = yield* parts.account(channel, destination.accountId);
    if (account.unready) return yield* Effect.fail(notReady(channel, account));
    const to = yield* targetOf(channel, account, destination.to);
    const address = { channel: channel.id, accountId: account.accountId, to };
    const place = { sessionKey, channel: channel.id, chatType: entry?.chatType ?? "direct" };
    if (asked.sessionKey && sendPolicyFor(config.settings.session?.sendPolicy, place) === "deny") {
      return yield* Effect.fail({
        ...cannotSend(channel, "session.sendPolicy denies it."),
        fix: "Change that policy.",
      });
    }
    const payloads = [
      ...(yield* Effect.forEach(given, (payload) => media.located(payload, trustsMedia ? undefined : agentId))),
      ...(answer ? [yield* media.answerOf(answer, agentId)] : []),
    ];
    const report: SendReport = { results: [], cancelled: 0 };
    if (!dryRun) yield* sendAll(channel, { ...rest, ...address, threadId: destination.threadId, payloads }, report);
    return { ...address, ...report };
  });

  return { send, announce };
});
