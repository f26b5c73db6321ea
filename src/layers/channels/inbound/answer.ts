import * as Effect from "effect/Effect";
import type { InboundMessage } from "../../../domain/channels/message.js";
import { guidanceFor, promptOf } from "../../../domain/channels/prompt.js";
import { partsOf } from "../../../domain/channels/replies.js";
import { senderOf } from "../../../domain/channels/sender.js";
import type { ChatMessage } from "../../../domain/chat/message.js";
import { standingOf } from "../../../domain/chat/standing.js";
import { getIn } from "../../../domain/data.js";
import { problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { resolveChannelGroupToolsPolicy } from "../../../domain/messaging/groups.js";
import { asksToStop } from "../../../domain/messaging/stop-words.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { AgentEvents } from "../../../services/turns/agent-events.js";
import { Chat } from "../../../services/turns/chat.js";
import type { OutboundMedia } from "../outbound/media.js";
import type { ChannelParts } from "../parts.js";
import type { Exchange } from "./exchange.js";
import { progressListener } from "./progress.js";
import { makeTranscriber } from "./voice-notes.js";

/** The host's own way to answer a message that no plugin has taken: a command, or else a turn. */
export const makeAnswer = Effect.fnUntraced(function* (parts: ChannelParts, media: OutboundMedia) {
  const chat = yield* Chat;
  const config = yield* HostConfig;
  const events = yield* AgentEvents;
  const transcriptOf = yield* makeTranscriber;
  const reporter = yield* Reporter;

  /** The channel's say in the run. If it cannot tell which tools a group may use, there is no run. */
  const termsOf = ({ channel, message, ctx, session }: Exchange) => {
    const { conversation, chatType, senderId, senderName, senderUsername } = message;
    const about = { cfg: config.current(), accountId: conversation.accountId };
    const group = {
      groupId: /:(?:group|channel):(.+?)(?::thread:.*)?$/.exec(session.sessionKey)?.[1] ?? conversation.conversationId,
      groupChannel: ctx.GroupChannel ?? ctx.GroupSubject,
      groupSpace: ctx.GroupSpace,
      ...{ senderId, senderName, senderUsername, senderE164: ctx.SenderE164 },
    };
    const [groups, agentPrompt] = [channel?.plugin.groups, channel?.plugin.agentPrompt];
    const ofGroup = async () =>
      (await groups?.resolveToolPolicy?.({ ...about, ...group })) ??
      resolveChannelGroupToolsPolicy({ ...about, ...group, channel: conversation.channel });
    const terms = async () => ({
      toolPolicies: [ctx.ConversationToolPolicy, chatType === "direct" ? undefined : await ofGroup()]
        .filter((policy) => !!policy)
        .map(({ allow, alsoAllow, deny }) => ({ allow, alsoAllow, deny })),
      formatting: [...(agentPrompt?.inboundFormattingHints?.(about)?.rules ?? [])],
    });
    return channel ? parts.ask(channel, "groups.resolveToolPolicy", terms) : Effect.promise(terms);
  };

  /** From someone who may give commands, a bare "stop" is the command. */
  const typedIn = (message: InboundMessage): string =>
    asksToStop(message.typed) && standingOf(config.settings.commands, senderOf(message)).isAuthorized
      ? "/stop"
      : message.typed;

  const streamsBlocks = ({ options }: Exchange): boolean =>
    !(
      options.disableBlockStreaming ?? getIn(config.current(), ["agents", "defaults", "blockStreamingDefault"]) !== "on"
    );

  return Effect.fnUntraced(function* (exchange: Exchange) {
    const { ctx, message, session, runId, options, tell, reply } = exchange;
    const { toolPolicies, formatting } = yield* termsOf(exchange);
    const request: ChatMessage = {
      ...session,
      ...senderOf(message),
      runId,
      message: promptOf({ ...message, transcript: yield* transcriptOf(exchange) }, ctx),
      typed: typedIn(message),
      images: options.images,
      extraSystemPrompt: guidanceFor(message, ctx, formatting),
      toolsAllow: options.disableTools ? [] : options.toolsAllow,
      toolPolicies,
      thinking: options.thinkingLevelOverride,
      timeoutMs: options.timeoutOverrideSeconds ? options.timeoutOverrideSeconds * 1000 : undefined,
    };
    const say = (text: string, kind: "block" | "final") =>
      Effect.map(media.answerOf(text, session.agentId, message.messageId), (payload) => reply(payload, kind));

    // Resolving a block's media takes time, and the final answer must not overtake it.
    let blocks = Promise.resolve();
    const listener = progressListener({
      options: exchange.maySend ? options : {},
      tell,
      block: streamsBlocks(exchange)
        ? (text) => {
            blocks = blocks.then(() => Effect.runPromise(say(text, "block")));
          }
        : undefined,
      notice: (payload) => reply(payload, "tool"),
    });
    const result = yield* Effect.acquireUseRelease(
      Effect.sync(() => events.subscribe((event) => event.runId === runId && listener(event))),
      () => chat.send(request),
      (unsubscribe) => Effect.sync(unsubscribe),
    );
    yield* Effect.promise(() => blocks);

    const { error, status, provider, model, stopReason } = result;
    if (provider && model) tell(() => options.onModelSelected?.({ provider, model, thinkLevel: request.thinking }));
    if (stopReason !== "command") tell(() => options.onAgentRunTerminalOutcome?.(error ? "failed" : "completed"));
    if (error && status !== "aborted" && stopReason !== "command") {
      const cause = `A message on ${message.conversation.channel} got no answer: ${error.message}`;
      reporter.incident({ ...problemOf(error), level: "warn", message: cause });
    }
    const { given, ofModel } = partsOf(result);
    for (const payload of given) reply(yield* media.located(payload));
    if (ofModel) yield* say(ofModel, "final");
  });
});
