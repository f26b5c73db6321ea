import type { ChannelPlugin, InteractiveHandler, OutboundDeliveryResult } from "./channels.js";
import type { OpenClawPluginCommandDefinition } from "./commands.js";
import type { BindingHelpers, Conversation } from "./conversations.js";
import type { DeliveryOrigin, HookContext, HookEvent, HookResult, PluginHookName } from "./hooks.js";
import type { PairingHost } from "./pairing.js";
import type { ImageContent } from "./tools.js";
import type { Awaitable, Open, ReplyPayload } from "./values.js";

export type ReplyKind = "tool" | "block" | "final";

export type ReplyCounts = Record<ReplyKind, number>;

/** A message that a channel has admitted. The host reads the members that are named here. */
export type InboundContext = Open<{
  Body?: string;
  /** What the model is given. */
  BodyForAgent?: string;
  /** What is read for a command. */
  BodyForCommands?: string;
  CommandBody?: string;
  RawBody?: string;
  CommandAuthorized?: boolean;
  CommandTargetSessionKey?: string;
  From?: string;
  To?: string;
  SessionKey?: string;
  AgentId?: string;
  AccountId?: string;
  ChatType?: string;
  ConversationLabel?: string;
  GroupSubject?: string;
  GroupSystemPrompt?: string;
  /** It narrows the turn's tools, in private too. */
  ConversationToolPolicy?: { allow?: string[]; alsoAllow?: string[]; deny?: string[] };
  SenderId?: string;
  SenderName?: string;
  Provider?: string;
  Surface?: string;
  OriginatingChannel?: string;
  OriginatingTo?: string;
  MessageSid?: string;
  MessageSidFull?: string;
  MessageThreadId?: string | number;
  ReplyToId?: string;
  ReplyToBody?: string;
  ReplyToSender?: string;
  Timestamp?: number;
  WasMentioned?: boolean;
  Transcript?: string;
  InboundHistory?: Array<{ sender: string; body: string; timestamp?: number }>;
  MediaPath?: string;
  MediaPaths?: string[];
  MediaUrl?: string;
  MediaUrls?: string[];
  MediaType?: string;
  MediaTypes?: string[];
}>;

/** The queue of one message's replies. A send gives false if the payload was dropped at once. */
export type ReplyDispatcher = Open<{
  sendToolResult(payload: ReplyPayload): boolean;
  sendBlockReply(payload: ReplyPayload): boolean;
  sendFinalReply(payload: ReplyPayload): boolean;
  waitForIdle(): Promise<unknown>;
  getQueuedCounts(): ReplyCounts;
  markComplete(): void;
}>;

/** What a channel may ask of a turn, and hear of it. */
export type ReplyOptions = Open<{
  runId?: string;
  abortSignal?: AbortSignal;
  images?: ImageContent[];
  toolsAllow?: string[];
  disableTools?: boolean;
  disableBlockStreaming?: boolean;
  timeoutOverrideSeconds?: number;
  onAgentRunStart?(runId: string): unknown;
  onAgentRunTerminalOutcome?(outcome: "completed" | "failed"): void;
  /** An answer is being worked on. It is called once. */
  onReplyStart?(): Awaitable<void>;
  onModelSelected?(selected: { provider: string; model: string; thinkLevel: string | undefined }): void;
  onAssistantMessageStart?(): unknown;
  onPartialReply?(payload: { text?: string; delta?: string }): unknown;
  onReasoningStream?(payload: { text?: string }): unknown;
  onToolStart?(payload: {
    toolCallId?: string;
    name?: string;
    phase?: string;
    args?: Record<string, unknown>;
  }): unknown;
}>;

export type DispatchResult = Open<{ queuedFinal: boolean; counts: ReplyCounts }>;

/** Where an outgoing payload is going, as hooks are told. */
export interface Outgoing {
  channel: string;
  to: string;
  accountId?: string;
  threadId?: string | number;
  replyToId?: string;
  sessionKey?: string;
  runId?: string;
  metadata?: Record<string, unknown>;
}

export interface SendRequest extends Outgoing {
  payloads: ReadonlyArray<ReplyPayload>;
  silent?: boolean;
  forceDocument?: boolean;
  /** The folders from which the channel may read local media, beside the host's own. */
  mediaLocalRoots?: ReadonlyArray<string>;
}

/** A send stops at its first failure, so `results` may be a part of what was asked for. */
export interface SendReport {
  results: OutboundDeliveryResult[];
  /** How many payloads a hook has cancelled. */
  cancelled: number;
  error?: { code: string; message: string; fix: string };
}

export interface SessionRecord {
  sessionKey: string;
  /** The message from which the session's channel, kind of chat and name are taken. */
  ctx?: InboundContext;
  /** Where a message for the session is to go from now on. */
  route?: DeliveryOrigin;
  /** True by default. */
  createIfMissing?: boolean;
}

/** A command that was picked from a channel's own menu. */
export interface NativeCommandCall {
  line: string;
  channel: string;
  isAuthorizedSender: boolean;
  senderId?: string;
  accountId?: string;
  sessionKey?: string;
  from?: string;
  to?: string;
  originatingTo?: string;
  messageThreadId?: string | number;
}

type PluginName = { pluginId: string; pluginName?: string };

type AccountName = { channel: string; accountId?: string | null };

/** What the channel SDK asks of its host. */
export interface ChannelHost {
  /** The registered channels. There are none until the host has loaded its plugins. */
  readonly list: () => ReadonlyArray<ChannelPlugin>;
  /** By its id or an alias, in any case. */
  readonly find: (name: string) => ChannelPlugin | undefined;
  /** The commands of the host and of its loaded plugins. */
  readonly commands: () => ReadonlyArray<{
    name: string;
    description: string;
    acceptsArgs: boolean;
    pluginId?: string;
  }>;
  /**
   * Takes a message through de-duplication, the inbound hooks, commands and the turn, and hands the replies to
   * `dispatcher`. It neither screens them, nor completes the dispatcher, nor waits for it.
   */
  readonly dispatch: (params: {
    ctx: InboundContext;
    dispatcher: ReplyDispatcher;
    replyOptions?: ReplyOptions;
  }) => Promise<DispatchResult>;
  /** The payload as `reply_payload_sending` leaves it. Nothing if it is cancelled. */
  readonly screenPayload: (
    payload: ReplyPayload,
    kind: ReplyKind,
    going: Outgoing,
  ) => Promise<ReplyPayload | undefined>;
  /** The same for `message_sending`. */
  readonly screenMessage: (payload: ReplyPayload, going: Outgoing) => Promise<ReplyPayload | undefined>;
  /** Fires `message_sent` and `message:sent`. */
  readonly reportSent: (
    outcome: { content: string; success: boolean; error?: string; messageId?: string },
    going: Outgoing,
  ) => void;
  /** Through the channel's outbound adapter, with the three hooks, chunking and hosted media. */
  readonly send: (request: SendRequest) => Promise<SendReport>;
  /** Sends one of the `message:*` events of `api.registerHook`. */
  readonly sendInternal: (event: string, context: Record<string, unknown>, sessionKey?: string) => Promise<void>;
  readonly hasHook: (name: PluginHookName) => boolean;
  /** For channels that fire the message hooks themselves. */
  readonly runHook: <Name extends PluginHookName>(
    name: Name,
    event: HookEvent<Name>,
    context: HookContext<Name>,
  ) => Promise<HookResult<Name> | undefined>;
  readonly pluginCommands: () => ReadonlyArray<Omit<OpenClawPluginCommandDefinition, "handler"> & PluginName>;
  /** Gives the command's replies as one payload. */
  readonly runCommand: (call: NativeCommandCall) => Promise<ReplyPayload>;
  readonly interactiveHandler: (channel: string, namespace: string) => (InteractiveHandler & PluginName) | undefined;
  readonly bindingHelpers: (
    pluginId: string,
    conversation: Conversation | undefined,
    senderId?: string,
  ) => BindingHelpers;
  readonly recordSession: (record: SessionRecord) => Promise<void>;
  readonly sessionUpdatedAt: (sessionKey: string) => number | undefined;
  readonly recordActivity: (params: AccountName & { direction: "inbound" | "outbound"; at?: number }) => void;
  readonly activity: (params: AccountName) => { inboundAt: number | null; outboundAt: number | null };
  readonly pairing: PairingHost;
}
