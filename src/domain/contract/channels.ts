import type { PluginConversationBindingResolvedEvent } from "./conversations.js";
import type {
  Awaitable,
  JsonSchemaObject,
  Open,
  OpenClawConfig,
  PluginLogger,
  ReplyPayload,
  Untyped,
} from "./values.js";

export interface ChannelConfigSchema {
  schema: JsonSchemaObject;
  uiHints?: Record<string, Open>;
  runtime?: { safeParse(value: unknown): { success: true; data: unknown } | { success: false; issues: Open[] } };
}

export type ChannelAccountSnapshot = Open<{
  accountId: string;
  name?: string;
  enabled?: boolean;
  configured?: boolean;
  running?: boolean;
  connected?: boolean;
  restartPending?: boolean;
  reconnectAttempts?: number;
  /** Chela's: another host on the store runs the account, and has not said how it is. */
  standby?: boolean;
  /** Chela's: on a store that replicas share, the one that runs the account. */
  replica?: string;
  /** Starting again would not help, as after a sign-out. */
  terminalDisconnect?: boolean;
  lastError?: string | null;
  lastStartAt?: number | null;
  lastStopAt?: number | null;
  lastInboundAt?: number | null;
  lastOutboundAt?: number | null;
}>;

export type ChannelStatusIssue = { channel: string; accountId: string; kind: string; message: string; fix?: string };

export interface RuntimeEnv {
  log: (...args: unknown[]) => void;
  error: (...args: unknown[]) => void;
  exit: (code: number) => void;
}

type AboutAccount<Account> = { cfg: OpenClawConfig; account: Account };

export type ChannelConfigAdapter<Account = Untyped> = Open<{
  listAccountIds(cfg: OpenClawConfig): string[];
  resolveAccount(cfg: OpenClawConfig, accountId?: string | null): Account;
  defaultAccountId?(cfg: OpenClawConfig): string;
  isEnabled?(account: Account, cfg: OpenClawConfig): boolean;
  isConfigured?(account: Account, cfg: OpenClawConfig): Awaitable<boolean>;
  disabledReason?(account: Account, cfg: OpenClawConfig): string;
  unconfiguredReason?(account: Account, cfg: OpenClawConfig): string;
  describeAccount?(account: Account, cfg: OpenClawConfig): ChannelAccountSnapshot;
  resolveAllowFrom?(params: { cfg: OpenClawConfig; accountId?: string | null }): Array<string | number> | undefined;
  resolveDefaultTo?(params: { cfg: OpenClawConfig; accountId?: string | null }): string | undefined;
  setAccountEnabled?(params: { cfg: OpenClawConfig; accountId: string; enabled: boolean }): OpenClawConfig;
  deleteAccount?(params: { cfg: OpenClawConfig; accountId: string }): OpenClawConfig;
}>;

export interface ChannelGatewayContext<Account = Untyped> extends AboutAccount<Account> {
  accountId: string;
  runtime: RuntimeEnv;
  abortSignal: AbortSignal;
  log?: PluginLogger;
  getStatus(): ChannelAccountSnapshot;
  /** Merged into the account's status. */
  setStatus(patch: ChannelAccountSnapshot): void;
  channelRuntime?: ChannelRuntime;
}

export type ChannelGatewayAdapter<Account = Untyped> = Open<{
  /** Its promise must stay pending until `abortSignal` fires. If it settles sooner, the account is started again. */
  startAccount?(context: ChannelGatewayContext<Account>): Promise<unknown>;
  stopAccount?(context: ChannelGatewayContext<Account>): Awaitable<void>;
  /** Its `auth: "plugin"` routes under `/api/channels/<id>` that the chat service calls without the gateway's secret. */
  resolveGatewayAuthBypassPaths?(params: { cfg: OpenClawConfig }): string[];
}>;

export type ChannelStatusAdapter<Account = Untyped> = Open<{
  defaultRuntime?: ChannelAccountSnapshot;
  probeAccount?(params: AboutAccount<Account> & { timeoutMs: number }): Promise<Untyped>;
  buildAccountSnapshot?(
    params: AboutAccount<Account> & { runtime?: ChannelAccountSnapshot; probe?: Untyped },
  ): Awaitable<ChannelAccountSnapshot>;
  buildChannelSummary?(
    params: AboutAccount<Account> & { defaultAccountId: string; snapshot: ChannelAccountSnapshot },
  ): Awaitable<Record<string, unknown>>;
  collectStatusIssues?(accounts: ChannelAccountSnapshot[]): ChannelStatusIssue[];
}>;

export type ChannelOutboundContext = Open<{
  cfg: OpenClawConfig;
  to: string;
  text: string;
  mediaUrl?: string;
  mediaLocalRoots?: readonly string[];
  accountId?: string | null;
  replyToId?: string | null;
  threadId?: string | number | null;
  silent?: boolean;
}>;

export type OutboundDeliveryResult = Open<{ channel: string; messageId: string; chatId?: string }>;

export type ChannelOutboundAdapter = Open<{
  deliveryMode: "direct" | "gateway" | "hybrid";
  chunker?: ((text: string, limit: number) => string[]) | null;
  chunkerMode?: "text" | "markdown";
  textChunkLimit?: number;
  sanitizeText?(params: { text: string; payload: ReplyPayload; cfg?: OpenClawConfig; accountId?: string }): string;
  resolveTarget?(
    params: Open<{ cfg?: OpenClawConfig; to?: string; allowFrom?: string[]; accountId?: string | null; mode?: string }>,
  ): { ok: true; to: string } | { ok: false; error: Error };
  sendText?(context: ChannelOutboundContext): Promise<OutboundDeliveryResult>;
  sendMedia?(context: ChannelOutboundContext): Promise<OutboundDeliveryResult>;
  sendPayload?(context: ChannelOutboundContext & { payload: ReplyPayload }): Promise<OutboundDeliveryResult>;
}>;

export type ChannelPairingAdapter = Open<{
  idLabel: string;
  normalizeAllowEntry?(entry: string): string;
  resolveApprovalStoreEntry?(request: { id: string; meta?: Record<string, string> }): string | null | undefined;
  notifyApproval?(
    params: Open<{ cfg: OpenClawConfig; id: string; accountId?: string; meta?: Record<string, string> }>,
  ): Promise<void>;
}>;

export type ChannelMeta = Open<{
  id: string;
  label: string;
  selectionLabel: string;
  docsPath: string;
  blurb: string;
  aliases?: readonly string[];
}>;

export type ChannelPlugin<Account = Untyped, _Probe = unknown, _Audit = unknown> = Open<{
  id: string;
  meta: ChannelMeta;
  capabilities: Open<{ chatTypes: string[] }>;
  config: ChannelConfigAdapter<Account>;
  configSchema?: ChannelConfigSchema;
  gateway?: ChannelGatewayAdapter<Account>;
  status?: ChannelStatusAdapter<Account>;
  outbound?: ChannelOutboundAdapter;
  pairing?: ChannelPairingAdapter;
  reload?: Open<{ configPrefixes: string[]; noopPrefixes?: string[] }>;
}>;

/** `api.runtime.channel`. Its functions are those of the SDK's channel subpaths, which have their types. */
export type ChannelRuntime = Record<
  | ("text" | "reply" | "routing" | "pairing" | "media" | "activity" | "session" | "mentions" | "reactions" | "groups")
  | ("debounce" | "commands" | "outbound" | "inbound" | "turn" | "threadBindings" | "runtimeContexts"),
  Open
>;

export interface InteractiveHandler {
  channel: string;
  namespace: string;
  handler(context: Open): Awaitable<{ handled?: boolean; submitText?: string } | void>;
}

export interface ChannelApi {
  registerChannel(registration: ChannelPlugin | { plugin: ChannelPlugin }): void;
  registerInteractiveHandler(registration: InteractiveHandler): void;
  registerHostedMediaResolver(resolver: (mediaUrl: string) => Awaitable<string | null | undefined>): void;
  onConversationBindingResolved(handler: (event: PluginConversationBindingResolvedEvent) => Awaitable<void>): void;
}
