/** Makes an inbound context from facts that are grouped by subject. */

import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import type { Open } from "../../../../domain/contract/values.js";
import type { ChatType, DmScope } from "../routing/session-keys.js";
import type { InboundEventKind } from "./classify.js";
import {
  type CommandTurnContext,
  type CommandTurnKind,
  createCommandTurnContext,
  sourceOfKind,
} from "./command-turn.js";
import { type FinalizedMsgContext, type FinalizeInboundContextOptions, finalizeInboundContext } from "./finalize.js";
import type { HistoryEntry } from "./history.js";
import type { InboundMediaFacts } from "./media-facts.js";
import {
  filterChannelInboundSupplementalContext,
  resolveChannelInboundSupplementalContext,
  type SelfQuoteOptions,
  type Supplement,
  type SupplementalContextFacts,
  structuredContextOf,
} from "./supplemental.js";

type Texts<Name extends string> = Partial<Record<Name, string>>;

export type MessageFacts = Texts<
  "body" | "bodyForAgent" | "commandBody" | "envelopeFrom" | "senderLabel" | "preview" | "sourceModality"
> & {
  rawBody: string;
  inboundEventKind?: InboundEventKind;
  /** @deprecated Use `inboundEventKind`. */
  inboundTurnKind?: InboundEventKind;
  inboundHistory?: HistoryEntry[];
};

export interface CommandFacts {
  kind: CommandTurnKind;
  body?: string;
  name?: string;
  authorized?: boolean;
}

interface Finishing extends Supplement {
  media?: ReadonlyArray<InboundMediaFacts>;
  finalize?: (ctx: Record<string, unknown>, options?: FinalizeInboundContextOptions) => unknown;
  finalizeOptions?: FinalizeInboundContextOptions;
}

/** Asks for a quote's media too, which makes the result a promise. */
export interface ChannelInboundSupplementalResolutionOptions extends SelfQuoteOptions {
  resolveSupplementalMedia: true;
}

type Resolving = ChannelInboundSupplementalResolutionOptions;

export type FinalizeChannelInboundContextParams<T> = Finishing & { context: T };

export interface FinalizeChannelInboundContextResult<T> {
  context: T & FinalizedMsgContext;
  supplemental?: SupplementalContextFacts;
  quoteHidden: boolean;
  forwardedHidden: boolean;
  threadHidden: boolean;
}

const finish = <T extends InboundContext>(
  params: FinalizeChannelInboundContextParams<T>,
  shown: Pick<Finishing, "supplemental" | "media">,
): FinalizeChannelInboundContextResult<T> => {
  const { context, finalize = finalizeInboundContext } = params;
  const { supplemental } = shown;
  const own = context.ChannelStructuredContext ?? context.UntrustedStructuredContext ?? [];
  const structured = [...own, ...structuredContextOf(supplemental)];
  const whole = {
    ...context,
    SupplementalContext: supplemental,
    media: shown.media?.map((one) => ({ ...one, url: one.url ?? one.path })) ?? context.media ?? [],
    ...(structured.length > 0 && { ChannelStructuredContext: structured }),
  };
  const isHidden = (part: "quote" | "forwarded" | "thread"): boolean =>
    !!params.supplemental?.[part] && !supplemental?.[part];
  return {
    context: finalize(whole, params.finalizeOptions) as T & FinalizedMsgContext,
    supplemental,
    quoteHidden: isHidden("quote"),
    forwardedHidden: isHidden("forwarded"),
    threadHidden: isHidden("thread"),
  };
};

export function finalizeChannelInboundContext<T extends InboundContext>(
  params: FinalizeChannelInboundContextParams<T> & Resolving,
): Promise<FinalizeChannelInboundContextResult<T>>;
export function finalizeChannelInboundContext<T extends InboundContext>(
  params: FinalizeChannelInboundContextParams<T>,
): FinalizeChannelInboundContextResult<T>;
export function finalizeChannelInboundContext<T extends InboundContext>(
  params: FinalizeChannelInboundContextParams<T> & Partial<Resolving>,
): FinalizeChannelInboundContextResult<T> | Promise<FinalizeChannelInboundContextResult<T>> {
  const given = { ...params, supplemental: params.supplemental ?? params.context.SupplementalContext };
  return params.resolveSupplementalMedia
    ? resolveChannelInboundSupplementalContext(given).then((shown) => finish(given, shown))
    : finish(given, { supplemental: filterChannelInboundSupplementalContext(given), media: params.media });
}

export interface BuildChannelInboundEventContextParams
  extends Finishing,
    Texts<"accountId" | "provider" | "surface" | "messageId" | "messageIdFull"> {
  channel: string;
  from: string;
  timestamp?: number;
  sender: Texts<"id" | "name" | "username" | "tag" | "displayLabel"> & {
    roles?: string[];
    isBot?: boolean;
    isSelf?: boolean;
  };
  conversation: Texts<"label" | "spaceId" | "parentId" | "threadId" | "nativeChannelId" | "avatar"> & {
    kind: ChatType;
    id: string;
    routePeer?: { kind: ChatType; id: string };
  };
  route: Open<
    Texts<"accountId" | "dispatchSessionKey" | "parentSessionKey" | "modelParentSessionKey"> & {
      agentId: string;
      routeSessionKey: string;
      dmScope?: DmScope;
    }
  >;
  reply: Open<
    Texts<"originatingTo" | "nativeChannelId" | "replyToId" | "replyToIdFull" | "threadParentId"> & {
      to: string;
      messageThreadId?: string | number;
    }
  >;
  message: MessageFacts;
  sessionTranscript?: Open;
  access?: Open<{
    commands?: Open<{ authorized?: boolean }>;
    toolPolicy?: Open;
    mentions?: Open<{ wasMentioned: boolean }>;
  }>;
  command?: CommandFacts;
  commandTurn?: CommandTurnContext;
  channelContext?: Open;
  channelIngress?: unknown;
  /** Fields of the context itself. They win over those that are made here. */
  extra?: Record<string, unknown>;
}

export type BuildChannelInboundEventContextAsyncParams = BuildChannelInboundEventContextParams & Resolving;

const commandFields = ({
  access,
  command,
  commandTurn,
  message,
}: BuildChannelInboundEventContextParams): InboundContext => {
  const stated = access?.commands;
  // Older plugins give the verdict of each of their lists, and no total.
  const isListed = stated?.authorized ?? stated?.authorizers?.some((one: Open) => one.allowed === true);
  const CommandTurn =
    commandTurn ??
    (command &&
      createCommandTurnContext(sourceOfKind(command.kind) ?? "message", {
        authorized: (command.authorized ?? isListed) === true,
        commandName: command.name,
        body: command.body ?? message.commandBody ?? message.rawBody,
      }));
  const isCommand = CommandTurn && CommandTurn.kind !== "normal";
  return { CommandTurn, CommandAuthorized: (isCommand ? CommandTurn.authorized : isListed) === true };
};

const fieldsOf = (params: BuildChannelInboundEventContextParams): InboundContext => {
  const { channel, sender, conversation, route, reply, message, access } = params;
  const mentions = access?.mentions;
  return {
    Body: message.body ?? message.rawBody,
    BodyForAgent: message.bodyForAgent ?? message.rawBody,
    RawBody: message.rawBody,
    CommandBody: message.commandBody ?? message.rawBody,
    InboundEventKind: message.inboundEventKind ?? message.inboundTurnKind ?? "user_request",
    InboundHistory: message.inboundHistory,
    SourceModality: message.sourceModality,
    SessionTranscriptContext: params.sessionTranscript,
    MessageSid: params.messageId,
    MessageSidFull: params.messageIdFull,
    Timestamp: params.timestamp,

    SessionKey: route.dispatchSessionKey ?? route.routeSessionKey,
    AgentId: route.agentId,
    DmScope: route.dmScope,
    AccountId: route.accountId ?? params.accountId,
    ParentSessionKey: route.parentSessionKey,
    ModelParentSessionKey: route.modelParentSessionKey,

    From: params.from,
    SenderId: sender.id,
    SenderName: sender.name ?? sender.displayLabel,
    SenderUsername: sender.username,
    SenderTag: sender.tag,
    SenderIsBot: sender.isBot,
    SenderIsSelf: sender.isSelf || undefined,
    MemberRoleIds: sender.roles,

    Provider: params.provider ?? channel,
    Surface: params.surface ?? params.provider ?? channel,
    ChannelContext: params.channelContext,
    ChatType: conversation.kind,
    ChatId: conversation.id,
    ConversationLabel: conversation.label,
    ConversationAvatar: conversation.avatar,
    ConversationRoutePeerId: conversation.routePeer?.id,
    ConversationRouteContextObserved: conversation.routePeer && true,
    GroupSubject: conversation.kind === "direct" ? undefined : conversation.label,
    GroupSpace: conversation.spaceId,

    To: reply.to,
    OriginatingChannel: channel,
    OriginatingTo: reply.originatingTo ?? reply.to,
    ReplyToId: reply.replyToId,
    ReplyToIdFull: reply.replyToIdFull,
    MessageThreadId: reply.messageThreadId ?? conversation.threadId,
    ThreadParentId: reply.threadParentId ?? conversation.parentId,
    NativeChannelId: reply.nativeChannelId ?? conversation.nativeChannelId,

    InboundAccessAuthorized: true,
    ConversationToolPolicy: access?.toolPolicy,
    WasMentioned: mentions?.wasMentioned,
    GroupRequireMention: mentions?.requireMention,
    ExplicitlyMentionedBot: mentions?.explicitlyMentionedBot,
    MentionedUserIds: mentions?.mentionedUserIds,
    MentionedSubteamIds: mentions?.mentionedSubteamIds,
    ImplicitMentionKinds: mentions?.implicitMentionKinds,
    MentionSource: mentions?.mentionSource,
    ...commandFields(params),
    ...params.extra,
  };
};

export function buildChannelInboundEventContext(
  params: BuildChannelInboundEventContextAsyncParams,
): Promise<FinalizedMsgContext>;
export function buildChannelInboundEventContext(params: BuildChannelInboundEventContextParams): FinalizedMsgContext;
export function buildChannelInboundEventContext(
  params: BuildChannelInboundEventContextParams,
): FinalizedMsgContext | Promise<FinalizedMsgContext> {
  const result = finalizeChannelInboundContext({ ...params, context: fieldsOf(params) });
  return result instanceof Promise ? result.then(({ context }) => context) : result.context;
}
