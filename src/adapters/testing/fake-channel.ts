import { ChannelError } from "../../domain/channels/errors.js";
import type { OpenClawPluginApi } from "../../domain/contract/api.js";
import type { ChannelOutboundContext, ChannelPlugin, ChannelRuntime } from "../../domain/contract/channels.js";
import type { SdkHost } from "../../domain/contract/runtime.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { between, object, only, optional, string, text } from "../../domain/shape.js";
import { enterHost } from "../plugin-sdk/lib/host.js";
import { requireHost } from "../plugin-sdk/lib/require-host.js";
import { configCheck } from "../presets/argument-checks.js";
import type { TestPlugin } from "./options.js";

interface Place {
  /** The sender's id. */
  readonly from: string;
  /** The group that they write in. Without one, the chat is private. */
  readonly group?: string;
  readonly threadId?: string;
}

export interface FakeMessage extends Place {
  readonly text: string;
  /** By default a new one. A message whose id has been seen is a second delivery. */
  readonly id?: string;
  /** More members of the inbound context, such as `MediaPath` or `ReplyToBody`. */
  readonly context?: Readonly<Record<string, unknown>>;
}

export interface FakePress extends Place {
  /** The button's `<namespace>:<payload>`. */
  readonly data: string;
  readonly id?: string;
}

/** What has reached the chat `to`, which is a sender's id or a group. */
export interface FakeSent extends ReplyPayload {
  readonly to: string;
  readonly threadId?: string | number;
}

export interface FakeChannel {
  /** Give it to a host, beside the plugin under test. */
  readonly plugin: TestPlugin;
  /** All that the channel has sent, oldest first. */
  readonly sent: ReadonlyArray<FakeSent>;
  /** Takes a message in, and gives the replies to it. */
  receive(message: FakeMessage): Promise<ReadonlyArray<FakeSent>>;
  /** Presses a button. A channel with the id `telegram` also submits a handler's `submitText`, as Telegram's does. */
  press(press: FakePress): Promise<{ handled: boolean; buttonsStay: boolean; replies: ReadonlyArray<FakeSent> }>;
}

const place = { from: text, group: optional(text), threadId: optional(text), id: optional(text) };
const checkMessage = configCheck({ message: only({ ...place, text: string, context: optional(object()) }) });
const checkPress = configCheck({ press: only({ ...place, data: text }) });
const checkOptions = configCheck({
  options: only({ id: optional(text), textChunkLimit: optional(between(1, Number.MAX_SAFE_INTEGER)) }),
});

const accountId = "default";

/**
 * A chat channel with no service behind it, written on the SDK as any other is. It admits everyone, unless
 * `channels.<id>` has a `dmPolicy` of `allowlist` or `pairing`, with `allowFrom`.
 */
export const fakeChannel = (options: { readonly id?: string; readonly textChunkLimit?: number } = {}): FakeChannel => {
  checkOptions(options);
  const { id: channel = "fake", textChunkLimit } = options;
  const sent: FakeSent[] = [];
  let connected: SdkHost | undefined;

  const send = async ({ to, text, mediaUrl, replyToId, threadId }: ChannelOutboundContext) => {
    const given = Object.entries({ text, mediaUrl, replyToId, threadId }).filter(([, value]) => value);
    return { channel, messageId: String(sent.push({ to, ...Object.fromEntries(given) })) };
  };

  const plugin: ChannelPlugin = {
    id: channel,
    meta: { id: channel, label: "Fake", selectionLabel: "Fake", docsPath: "", blurb: "A channel for tests." },
    capabilities: { chatTypes: ["direct", "group"], media: true, threads: true },
    config: { listAccountIds: () => [accountId], resolveAccount: (cfg) => cfg.channels?.[channel] ?? {} },
    pairing: { idLabel: "sender" },
    outbound: { deliveryMode: "direct", textChunkLimit, sendText: send, sendMedia: send },
    gateway: {
      startAccount: async ({ abortSignal, setStatus }) => {
        const host = requireHost("fakeChannel");
        connected = host;
        setStatus({ accountId, connected: true });
        await new Promise((stopped) => abortSignal.addEventListener("abort", stopped));
        if (connected === host) connected = undefined;
      },
    },
  };

  /** One message or press, and the replies that it gets. */
  const visit = async ({ from, group, threadId }: Place) => {
    const host = connected;
    if (!host) {
      const fix = "Give its plugin to a host that is still open, and leave the channel enabled.";
      throw new ChannelError({ code: "channel_not_ready", message: `The channel "${channel}" is not running.`, fix });
    }
    const sdk: ChannelRuntime = host.runtime.channel;
    const cfg = host.runtime.config.current();
    const to = group ?? from;
    const replies: FakeSent[] = [];
    const deliver = async (payload: ReplyPayload): Promise<void> => {
      const one = { ...payload, to, ...(threadId && { threadId }) };
      for (const list of [sent, replies]) list.push(one);
    };

    const { dmPolicy = "open", allowFrom = [] } = cfg.channels?.[channel] ?? {};
    const paired = dmPolicy === "pairing" ? await sdk.pairing.readAllowFromStore({ channel, accountId }) : [];
    const isAllowed =
      dmPolicy === "open" || [...allowFrom, ...paired].some((one) => one === "*" || String(one) === from);

    const offerPairing = async (): Promise<void> => {
      const { code, created } = await sdk.pairing.upsertPairingRequest({ channel, accountId, id: from });
      if (created)
        await deliver({ text: sdk.pairing.buildPairingReply({ channel, idLine: `Your id: ${from}`, code }) });
    };

    /** It tells whether the message was answered without an error. */
    const submit = async ({ text: body, id = crypto.randomUUID(), context }: Omit<FakeMessage, keyof Place>) => {
      if (!isAllowed && dmPolicy === "pairing" && !group) await offerPairing();
      if (!isAllowed) return false;
      const peer = { kind: group ? "group" : "direct", id: to };
      const route = sdk.routing.resolveAgentRoute({ cfg, channel, accountId, peer });
      const ctx = sdk.reply.finalizeInboundContext({
        ...{ Body: body, RawBody: body, CommandBody: body, CommandAuthorized: true, MessageSid: id },
        ...{ From: `${channel}:${from}`, To: to, SenderId: from, SenderName: from, ChatType: peer.kind },
        ...{
          Provider: channel,
          Surface: channel,
          OriginatingChannel: channel,
          OriginatingTo: to,
          AccountId: accountId,
        },
        ...{ SessionKey: route.sessionKey, GroupSubject: group, MessageThreadId: threadId },
        ...context,
      });
      const dispatcherOptions = { deliver };
      await host.channels.recordSession({
        sessionKey: ctx.SessionKey,
        ctx,
        route: { channel, to, accountId, threadId },
      });
      await sdk.reply.dispatchReplyWithBufferedBlockDispatcher({ ctx, cfg, dispatcherOptions });
      return !replies.some(({ isError }) => isError);
    };
    return { host, to, isAllowed, replies, deliver, submit };
  };

  const press: FakeChannel["press"] = async (given) => {
    checkPress(given);
    const { host, to, isAllowed, replies, deliver, submit } = await visit(given);
    const { createChannelInteractiveDispatcher } = await import("../plugin-sdk/lib/plugin-runtime/interactive.js");
    const dispatch = createChannelInteractiveDispatcher<{ handled?: boolean; submitText?: string } | void>({
      channel,
      interactiveKey: "callback",
    });
    let buttonsStay = true;
    const clearButtons = async (): Promise<void> => {
      buttonsStay = false;
    };
    const { from: senderId, threadId, data, id: dedupeId } = given;
    const { handled } = await enterHost(host, () =>
      dispatch({
        data,
        dedupeId,
        ctx: {
          accountId,
          conversationId: to,
          threadId,
          senderId,
          auth: { isAuthorizedSender: isAllowed },
          callback: {},
        },
        respond: { reply: deliver, editMessage: deliver, clearButtons },
        afterInvoke: async (result) => {
          const text = channel === "telegram" && result?.handled !== false ? result?.submitText : undefined;
          if (isText(text) && (await submit({ text }))) await clearButtons();
        },
      }),
    );
    return { handled, buttonsStay, replies };
  };

  return {
    plugin: {
      entry: { id: channel, register: (api: OpenClawPluginApi) => api.registerChannel({ plugin }) },
      manifest: { channels: [channel] },
    },
    sent,
    receive: async (message) => {
      checkMessage(message);
      const { replies, submit } = await visit(message);
      await submit(message);
      return replies;
    },
    press,
  };
};
