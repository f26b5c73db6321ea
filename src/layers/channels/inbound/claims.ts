import * as Effect from "effect/Effect";
import {
  claimEvent,
  dispatchEvent,
  inboundContext,
  internalContext,
  receivedEvent,
} from "../../../domain/channels/hook-events.js";
import { senderOf } from "../../../domain/channels/sender.js";
import { parseCommand } from "../../../domain/chat/matching.js";
import { standingOf } from "../../../domain/chat/standing.js";
import type { PluginConversationBinding } from "../../../domain/contract/conversations.js";
import { isRecord } from "../../../domain/data.js";
import type { InternalEvent } from "../../../domain/hooks/internal.js";
import { registered } from "../../../domain/registrations/registry.js";
import { paragraphs } from "../../../domain/turns/prompt.js";
import { Activity } from "../../../services/host/activity.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { HookDecisions } from "../../../services/plugins/hook-decisions.js";
import { InternalHooks } from "../../../services/plugins/internal-hooks.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { Chat } from "../../../services/turns/chat.js";
import { makeInOrder } from "../../bridge/in-order.js";
import type { ConversationBindings } from "../bindings.js";
import type { Exchange } from "./exchange.js";

/** Plugins' part in an inbound message, before any command or turn. It gives true if one of them has dealt with it. */
export const makeClaims = Effect.fnUntraced(function* (bindings: ConversationBindings) {
  const activity = yield* Activity;
  const chat = yield* Chat;
  const config = yield* HostConfig;
  const hooks = yield* HookDecisions;
  const internal = yield* InternalHooks;
  const plugins = yield* Plugins;
  /** The bindings whose chats have been told that their plugin is away. */
  const told = new Set<string>();
  /** A slow read must not let a later message overtake. */
  const inOrder = makeInOrder();

  const sendInternal = (name: InternalEvent, { message, session }: Exchange): void => {
    if (!internal.has(name)) return;
    const context = { ...internalContext(message), cfg: config.current() };
    activity.background(internal.send(name, context, session.sessionKey));
  };

  /** A command still reaches the host, or nobody could end the binding. */
  const isCommand = Effect.fnUntraced(function* ({ message }: Exchange) {
    const typed = parseCommand(message.typed);
    return typed !== undefined && (yield* chat.knows(typed, message.conversation.channel));
  });

  const toBound = Effect.fnUntraced(function* (exchange: Exchange, binding: PluginConversationBinding) {
    const { message, session, reply } = exchange;
    const { bindingId, pluginId, pluginName = pluginId, detachHint } = binding;
    const isListening = registered(plugins.current().registry, "on").some(
      ({ owner, names }) => owner.id === pluginId && names.includes("inbound_claim"),
    );
    if (!isListening) {
      if (!told.has(bindingId))
        reply({ text: `${pluginName} has this chat but is not running, so the agent answers.` });
      told.add(bindingId);
      return false;
    }
    const { isOwner } = standingOf(config.settings.commands, senderOf(message));
    const context = {
      ...inboundContext(message, session.sessionKey),
      agentId: session.agentId,
      pluginBinding: binding,
    };
    const event = claimEvent(message, session.sessionKey, isOwner);
    const { result } = yield* hooks.run("inbound_claim", event, context, { pluginId });
    if (!result?.handled) reply({ text: paragraphs(`${pluginName} has this chat, and did not answer.`, detachHint) });
    else if (isRecord(result.reply)) reply(result.reply);
    return true;
  });

  const toReplyDispatch = ({ ctx, message, session, runId, dispatcher, options, maySend }: Exchange) =>
    hooks.run(
      "reply_dispatch",
      {
        ...{ ctx, runId, sessionKey: session.sessionKey, images: options.images, toolsAllow: options.toolsAllow },
        sendPolicy: maySend ? "allow" : "deny",
        suppressUserDelivery: !maySend,
        inboundAudio: message.media.some(({ contentType }) => contentType?.startsWith("audio/")),
        shouldRouteToOriginating: false,
        shouldSendToolSummaries: false,
        originatingChannel: message.conversation.channel,
        originatingTo: message.to,
        originatingAccountId: message.conversation.accountId,
        originatingThreadId: message.conversation.threadId,
        originatingChatType: message.chatType,
      },
      {
        dispatchKind: "agent",
        cfg: config.current(),
        dispatcher,
        onReplyStart: options.onReplyStart,
        // These two feed OpenClaw's own diagnostics. Handlers call them without looking.
        recordProcessed: () => {},
        markIdle: () => {},
      },
    );

  return Effect.fnUntraced(function* (exchange: Exchange) {
    const { message, session, reply } = exchange;
    yield* plugins.ensure({ for: "hooks" });
    const binding = yield* inOrder(session.sessionKey, bindings.find(message.conversation));
    if (binding && !(yield* isCommand(exchange)) && (yield* toBound(exchange, binding))) return true;

    const context = () => inboundContext(message, session.sessionKey);
    hooks.notify("message_received", receivedEvent(message, session.sessionKey), context());
    sendInternal("message:received", exchange);
    const { result: early } = yield* hooks.run(
      "before_dispatch",
      dispatchEvent(message, session.sessionKey),
      context(),
    );
    if (early?.handled) {
      reply({ text: early.text });
      return true;
    }
    if ((yield* toReplyDispatch(exchange)).result?.handled) return true;

    if (message.transcript) sendInternal("message:transcribed", exchange);
    sendInternal("message:preprocessed", exchange);
    return false;
  });
});
