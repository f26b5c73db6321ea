import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Channel } from "../../domain/channels/registry.js";
import type { ChannelsStatus, StatusQuery } from "../../domain/channels/status.js";
import type {
  ChannelHost,
  DispatchResult,
  NativeCommandCall,
  Outgoing,
  ReplyKind,
  SendReport,
  SendRequest,
  SessionRecord,
} from "../../domain/contract/channel-host.js";
import type { ChannelAccountSnapshot } from "../../domain/contract/channels.js";
import type {
  Conversation,
  PluginConversationBinding,
  PluginConversationBindingRequestParams,
  PluginConversationBindingRequestResult,
} from "../../domain/contract/conversations.js";
import type { DeliveryOrigin } from "../../domain/contract/hooks.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { Report } from "../../domain/registrations/snapshot.js";
import type { InternalHooks } from "../plugins/internal-hooks.js";
import type { Pairing } from "./pairing.js";

type Attempt<A> = Effect.Effect<A, Problem>;

/** `waiting` is for another host or for the store. One that is `starting` may yet add routes. */
export type Standing = "waiting" | "starting" | "settled";

/**
 * The connections of channels' accounts. Each runs on one of the hosts that share a store, and the others stand by. One
 * that ends by itself is started again, and no other is touched.
 */
export interface Accounts {
  /** Runs each account that is enabled and configured, until the scope closes. It ends once they have been started. */
  readonly keep: (channel: Channel, report: Report) => Effect.Effect<void, never, Scope.Scope>;
  /** Both give the account's status afterwards. Without an id, they are about the channel's default account. */
  readonly start: (channel: string, accountId?: string) => Attempt<ChannelAccountSnapshot>;
  readonly stop: (channel: string, accountId?: string) => Attempt<ChannelAccountSnapshot>;
  /** Of each channel that has accounts to run. */
  readonly standings: () => ReadonlyArray<{ channel: string; pluginId: string; standing: Standing }>;
}

/** The hooks on what goes out. A screen gives nothing for a payload that is cancelled. */
export interface Screens {
  readonly payload: (payload: ReplyPayload, kind: ReplyKind, going: Outgoing) => Attempt<ReplyPayload | undefined>;
  readonly message: (payload: ReplyPayload, going: Outgoing) => Attempt<ReplyPayload | undefined>;
  readonly sent: ChannelHost["reportSent"];
}

/** Who is asking about a conversation. */
export interface Binder {
  readonly owner: Owner;
  readonly conversation: Conversation;
  readonly senderId?: string;
  readonly sessionKey?: string;
}

/** The conversations that plugins have taken over. A plugin sees and ends only its own. */
export interface Bindings {
  readonly request: (
    binder: Binder,
    params?: PluginConversationBindingRequestParams,
  ) => Attempt<PluginConversationBindingRequestResult>;
  readonly current: (binder: Binder) => Attempt<PluginConversationBinding | null>;
  readonly detach: (binder: Binder) => Attempt<{ removed: boolean }>;
}

/** A message that answers no inbound one. What its address leaves out comes from the session's last route. */
export interface Announcement extends Omit<SendRequest, "channel" | "to" | "payloads">, DeliveryOrigin {
  readonly payloads?: ReadonlyArray<ReplyPayload>;
  readonly agentId?: string;
  /** A model's answer, which is read for directives and follows `payloads`. */
  readonly answer?: string;
  /** Local files may be anywhere, and not only in the workspace and the media store. */
  readonly trustsMedia?: boolean;
  /** Only says where it would go. */
  readonly dryRun?: boolean;
}

export interface Announced extends Omit<SendReport, "error"> {
  readonly channel: string;
  readonly accountId: string;
  readonly to: string;
}

/** All that is done with channels. */
export interface ChannelEngine {
  readonly accounts: Accounts;
  readonly status: (query: StatusQuery) => Attempt<ChannelsStatus>;
  readonly dispatch: (params: Parameters<ChannelHost["dispatch"]>[0]) => Attempt<DispatchResult>;
  readonly runCommand: (call: NativeCommandCall) => Attempt<ReplyPayload>;
  readonly recordSession: (record: SessionRecord) => Attempt<void>;
  readonly screens: Screens;
  /** For a channel's own code, which knows the target and has chosen the media. */
  readonly send: (request: SendRequest) => Effect.Effect<SendReport>;
  /** For everyone else. It checks the account, the target and the media, and fails unless all has been sent. */
  readonly announce: (announcement: Announcement) => Attempt<Announced>;
  readonly sendInternal: InternalHooks["Type"]["send"];
  readonly bindings: Bindings;
  readonly pairing: Pairing;
}

/** Chat channels. The engine's code is loaded when something first needs it. */
export class Channels extends Context.Tag("chela/Channels")<
  Channels,
  {
    readonly engine: Effect.Effect<ChannelEngine>;
    /** The engine's, without loading it where there is no channel. */
    readonly announce: ChannelEngine["announce"];
    readonly activity: Pick<ChannelHost, "recordActivity" | "activity">;
    readonly commands: ChannelHost["commands"];
    readonly list: () => ReadonlyArray<Channel>;
  }
>() {}
