import type { Awaitable, Open, OpenClawConfig, OperatorScope, PluginLogger, ReplyPayload, Untyped } from "./values.js";

export type PromptSurface =
  "openclaw_main" | "pi_main" | "codex_app_server" | "cli_backend" | "acp_backend" | "subagent";

export type PluginCommandContext = Open<{
  channel: string;
  isAuthorizedSender: boolean;
  commandBody: string;
  config: OpenClawConfig;
  args?: string;
  senderId?: string;
  agentId?: string;
  sessionKey?: string;
}>;

export type PluginCommandResult = ReplyPayload & { continueAgent?: boolean; suppressReply?: boolean };

export interface OpenClawPluginCommandDefinition {
  name: string;
  description: string;
  handler(context: PluginCommandContext): Awaitable<PluginCommandResult>;
  acceptsArgs?: boolean;
  requireAuth?: boolean;
  requiredScopes?: OperatorScope[];
  channels?: string[];
  nativeNames?: Record<string, string>;
  nativeProgressMessages?: Record<string, string>;
  descriptionLocalizations?: Record<string, string>;
  agentPromptGuidance?: (string | { text: string; surfaces?: PromptSurface[] })[];
  ownership?: "plugin" | "reserved";
}

export interface OpenClawPluginCliContext {
  /** A Commander command: the root, or the one at `parentPath`. */
  program: Untyped;
  parentPath: readonly string[];
  config: OpenClawConfig;
  workspaceDir?: string;
  logger: PluginLogger;
}

export type OpenClawPluginCliRegistrar = (context: OpenClawPluginCliContext) => Awaitable<void>;

export interface CliDescriptor {
  name: string;
  description: string;
  hasSubcommands?: boolean;
}

export interface CliOptions {
  commands?: string[];
  /** Lets help show the commands without running the registrar. */
  descriptors?: CliDescriptor[];
  parentPath?: string[];
}

export interface CommandApi {
  registerCommand(command: OpenClawPluginCommandDefinition): void;
  registerCli(registrar: OpenClawPluginCliRegistrar, options?: CliOptions): void;
  /** `registerCli` under `nodes`. */
  registerNodeCliFeature(registrar: OpenClawPluginCliRegistrar, options?: Omit<CliOptions, "parentPath">): void;
}
