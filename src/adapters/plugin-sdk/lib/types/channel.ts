/** A channel as its author writes it: the host's contract, with types for the adapters that the contract leaves open. */
import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import type {
  ChannelSetupAdapter,
  ChannelSetupContract,
  ChannelSetupWizard,
  ChannelSetupWizardAdapter,
} from "../../../../domain/contract/channel-setup.js";
import type {
  ChannelPlugin as HostChannel,
  ChannelConfigAdapter as HostConfigAdapter,
  ChannelStatusAdapter as HostStatusAdapter,
  RuntimeEnv,
} from "../../../../domain/contract/channels.js";
import type { Awaitable, Open, OpenClawConfig, Untyped } from "../../../../domain/contract/values.js";
import type {
  ChannelOutboundSessionRoute,
  ChannelOutboundSessionRouteParams,
} from "../channel-plugin/session-route.js";
import type { ChannelDirectoryAdapter } from "../directory/adapters.js";
import type { ChatType } from "../routing/session-keys.js";
import type { ChannelToolSend } from "../tools/channel-actions.js";
import type { AnyAgentTool } from "./plugin.js";

export type { ChannelSetupInput, WizardPrompter } from "../../../../domain/contract/channel-setup.js";
export type {
  ChannelAccountSnapshot,
  ChannelGatewayAdapter,
  ChannelGatewayContext,
  ChannelMeta,
  ChannelOutboundAdapter,
  ChannelOutboundContext,
  ChannelPairingAdapter,
  ChannelStatusIssue,
} from "../../../../domain/contract/channels.js";
export type { PluginLogger as ChannelLogSink } from "../../../../domain/contract/values.js";
export type { ChannelDirectoryEntry, ChannelDirectoryEntryKind } from "../directory/entries.js";
export type { AnyAgentTool as ChannelAgentTool, ChannelDirectoryAdapter, ChannelSetupAdapter, ChannelToolSend };

type Scope<More = unknown> = Open<{ cfg: OpenClawConfig; accountId?: string | null } & More>;

type Maybe<T> = T | null | undefined;

export type ReplyToMode = "off" | "first" | "all" | "batched";

export type BaseProbeResult<Failure = string | null> = { ok: boolean; error?: Failure };

export type BaseTokenResolution = { token: string; source: string };

export type ChannelCapabilities = Open<
  { chatTypes: Array<ChatType | "thread"> } & Partial<
    Record<
      "polls" | "reactions" | "edit" | "reply" | "threads" | "media" | "nativeCommands" | "blockStreaming",
      boolean
    >
  >
>;

export type ChannelConfigAdapter<Account = Untyped> = HostConfigAdapter<Account> & {
  inspectAccount?: ((cfg: OpenClawConfig, accountId?: string | null) => unknown) | undefined;
  formatAllowFrom?(params: Scope<{ allowFrom: Array<string | number> }>): string[];
};

export type ChannelStatusAdapter<Account = Untyped, Probe = unknown, Audit = unknown> = HostStatusAdapter<Account> & {
  auditAccount?(params: Scope<{ account: Account; timeoutMs: number; probe?: Probe }>): Promise<Audit>;
};

export type ChannelSecurityContext<Account = unknown> = {
  cfg: OpenClawConfig;
  accountId?: string | null;
  account: Account;
};

export type ChannelSecurityDmPolicy = Open<{
  policy: string;
  allowFrom?: Maybe<ReadonlyArray<string | number>>;
  policyPath?: string | undefined;
  allowFromPath: string;
  approveHint: string;
  normalizeEntry?: ((raw: string) => string) | undefined;
}>;

type Finding = Open<{ checkId: string; severity: string; title: string; detail: string }>;

export type ChannelSecurityAdapter<Account = unknown> = Open<{
  resolveDmPolicy?(context: ChannelSecurityContext<Account>): ChannelSecurityDmPolicy | null;
  collectWarnings?(context: ChannelSecurityContext<Account>): Awaitable<Array<string | Finding>>;
  collectAuditFindings?(context: Open<ChannelSecurityContext<Account>>): Awaitable<Finding[]>;
}>;

export type ChannelGroupContext = Scope<
  Partial<
    Record<"groupId" | "groupChannel" | "groupSpace" | "senderId" | "senderName" | "senderUsername", string | null>
  >
>;

export type ChannelGroupAdapter = Open<{
  resolveRequireMention?(context: ChannelGroupContext): boolean | undefined;
  resolveToolPolicy?(
    context: ChannelGroupContext,
  ): { allow?: string[]; alsoAllow?: string[]; deny?: string[] } | undefined;
}>;

type Mentioned = { ctx: InboundContext; cfg: OpenClawConfig | undefined; agentId?: string };

export type ChannelMentionAdapter = Open<{
  stripRegexes?(params: Mentioned): RegExp[];
  stripPatterns?(params: Mentioned): string[];
  stripMentions?(params: Mentioned & { text: string }): string;
}>;

export type ChannelThreadingContext = InboundContext;

export type ChannelThreadingToolContext = Open<{
  currentChannelId?: string | undefined;
  currentThreadTs?: string | undefined;
  currentMessageId?: string | number | undefined;
  replyToMode?: ReplyToMode;
  hasRepliedRef?: { value: boolean } | undefined;
}>;

export type ChannelThreadingAdapter = Open<{
  resolveReplyToMode?(params: Scope<{ chatType?: string | null }>): ReplyToMode;
  buildToolContext?(params: Scope<{ context: ChannelThreadingContext }>): ChannelThreadingToolContext | undefined;
}>;

export type ChannelMessagingAdapter = Open<{
  targetPrefixes?: readonly string[];
  normalizeTarget?(raw: string): string | undefined;
  inferTargetChatType?(params: { to: string }): ChatType | undefined;
  targetResolver?: Open<{ looksLikeId?(raw: string, normalized?: string): boolean; hint?: string }>;
  resolveOutboundSessionRoute?(
    params: ChannelOutboundSessionRouteParams,
  ): Awaitable<Maybe<ChannelOutboundSessionRoute>>;
}>;

export type ChannelResolveKind = "user" | "group";

export type ChannelResolveResult = { input: string; resolved: boolean; id?: string; name?: string; note?: string };

export type ChannelResolverAdapter = {
  resolveTargets(
    params: Scope<{ inputs: string[]; kind: ChannelResolveKind; runtime: RuntimeEnv }>,
  ): Promise<ChannelResolveResult[]>;
};

export type ChannelMessageActionName = string;

export type ChannelMessageActionContext = Scope<{
  channel: string;
  action: ChannelMessageActionName;
  params: Record<string, unknown>;
  toolContext?: ChannelThreadingToolContext;
  dryRun?: boolean;
}>;

export type ChannelMessageActionDiscoveryContext = Scope<{ chatType?: ChatType | null; sessionKey?: string | null }>;

export type ChannelMessageToolSchemaContribution = Open<{ properties: Record<string, object> }>;

export type ChannelMessageToolDiscovery = Open<{
  actions?: readonly ChannelMessageActionName[] | null;
  schema?: ChannelMessageToolSchemaContribution | ChannelMessageToolSchemaContribution[] | null;
}>;

export type ChannelMessageActionAdapter = Open<{
  describeMessageTool?(context: ChannelMessageActionDiscoveryContext): Maybe<ChannelMessageToolDiscovery>;
  supportsAction?(params: { action: ChannelMessageActionName }): boolean;
  extractToolSend?(params: { args: Record<string, unknown> }): ChannelToolSend | null;
  handleAction?(context: ChannelMessageActionContext): Promise<unknown>;
}>;

export type ChannelAuthAdapter = Open<{
  login?(params: Scope<{ runtime: RuntimeEnv; verbose?: boolean }>): Promise<void>;
}>;

export type ChannelAgentPromptAdapter = Open<{ messageToolHints?(params: Scope): string[] }>;

export type ChannelDoctorConfigMutation = { config: OpenClawConfig; changes: string[]; warnings?: string[] };

export type ChannelDoctorAdapter = Open<{
  normalizeCompatibilityConfig?(params: { cfg: OpenClawConfig }): ChannelDoctorConfigMutation;
  repairConfig?(params: Scope): Awaitable<ChannelDoctorConfigMutation>;
  collectPreviewWarnings?(params: Scope): Awaitable<string[]>;
  collectMutableAllowlistWarnings?(params: Scope): Awaitable<string[]>;
}>;

/** Every part of a channel but its id and `meta`. */
export type ChannelParts<Account = Untyped, Probe = unknown, Audit = unknown> = Partial<
  Pick<HostChannel<Account>, "configSchema" | "gateway" | "outbound" | "pairing" | "reload">
> & {
  config: ChannelConfigAdapter<Account>;
  capabilities?: HostChannel["capabilities"];
  status?: ChannelStatusAdapter<Account, Probe, Audit>;
  setup?: ChannelSetupAdapter;
  setupContract?: ChannelSetupContract;
  setupWizard?: ChannelSetupWizard | ChannelSetupWizardAdapter;
  security?: ChannelSecurityAdapter<Account>;
  groups?: ChannelGroupAdapter;
  mentions?: ChannelMentionAdapter;
  threading?: ChannelThreadingAdapter;
  messaging?: ChannelMessagingAdapter;
  directory?: ChannelDirectoryAdapter;
  resolver?: ChannelResolverAdapter;
  actions?: ChannelMessageActionAdapter;
  auth?: ChannelAuthAdapter;
  agentPrompt?: ChannelAgentPromptAdapter;
  doctor?: ChannelDoctorAdapter;
};

export type ChannelPlugin<Account = Untyped, Probe = unknown, Audit = unknown> = Open<
  Pick<HostChannel, "id" | "meta" | "capabilities"> & ChannelParts<Account, Probe, Audit>
>;
