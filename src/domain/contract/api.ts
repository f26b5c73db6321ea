import type { AgentRuntimeApi } from "./agent-runtimes.js";
import type { CapabilityApi } from "./capabilities.js";
import type { ChannelApi, ChannelConfigSchema } from "./channels.js";
import type { CommandApi } from "./commands.js";
import type { EmbeddingApi } from "./embeddings.js";
import type { GatewayApi, NodeHostCommand, ReloadRules, SecurityAuditCollector } from "./gateway.js";
import type { HookApi } from "./hooks.js";
import type { MemoryApi } from "./memory.js";
import type { ModelProviderApi } from "./model-providers.js";
import type { ProviderApi } from "./providers.js";
import type { RealtimeApi } from "./realtime.js";
import type { PluginRuntime } from "./runtime.js";
import type { ActionApi, GroupedApi, SessionApi } from "./sessions.js";
import type { ToolApi } from "./tools.js";
import type { Awaitable, JsonSchemaObject, Open, OpenClawConfig, PluginLogger } from "./values.js";

/** The OpenClaw release that Chela reports as `api.runtime.version`, and matches against `compat.pluginApi`. */
export const PLUGIN_API_VERSION = "2026.9.6";

export type RegistrationMode =
  "full" | "discovery" | "tool-discovery" | "setup-only" | "setup-runtime" | "cli-metadata";

export type PluginKind = "memory" | "context-engine";

/** Every method that registers something. Each has a row in `domain/registrations`. */
export interface RegistrationApi
  extends ToolApi,
    HookApi,
    CommandApi,
    GatewayApi,
    ChannelApi,
    ProviderApi,
    ModelProviderApi,
    AgentRuntimeApi,
    EmbeddingApi,
    RealtimeApi,
    CapabilityApi,
    MemoryApi,
    SessionApi {}

export interface PluginFields {
  id: string;
  name: string;
  version?: string;
  description?: string;
  /** The entry file. */
  source: string;
  rootDir?: string;
  registrationMode: RegistrationMode;
  config: OpenClawConfig;
  /** `plugins.entries.<id>.config`, checked against the manifest's schema and with its defaults. */
  pluginConfig?: Record<string, unknown>;
  runtime: PluginRuntime;
  logger: PluginLogger;
  /** Expands `~`, and resolves a relative path against the plugin's folder. */
  resolvePath(input: string): string;
}

export interface OpenClawPluginApi extends PluginFields, RegistrationApi, ActionApi, GroupedApi {}

export interface OpenClawPluginConfigSchema {
  safeParse?(value: unknown): {
    success: boolean;
    data?: unknown;
    error?: { issues?: { path: (string | number)[]; message: string }[] };
  };
  parse?(value: unknown): unknown;
  validate?(value: unknown): { ok: true; value?: unknown } | { ok: false; errors: string[] };
  uiHints?: Record<string, Open>;
  jsonSchema?: JsonSchemaObject;
}

export interface OpenClawPluginDefinition {
  id?: string;
  name?: string;
  description?: string;
  version?: string;
  /** @deprecated Put `kind` in the manifest. */
  kind?: PluginKind | PluginKind[];
  /** A channel's entry has the channel's form, `{ schema, runtime }`. */
  configSchema?: OpenClawPluginConfigSchema & Partial<ChannelConfigSchema>;
  reload?: ReloadRules;
  nodeHostCommands?: NodeHostCommand[];
  securityAuditCollectors?: SecurityAuditCollector[];
  register?(api: OpenClawPluginApi): Awaitable<void>;
  /** @deprecated Use `register`. */
  activate?(api: OpenClawPluginApi): Awaitable<void>;
}

/** What a plugin's entry file exports. */
export type OpenClawPluginModule = OpenClawPluginDefinition | ((api: OpenClawPluginApi) => Awaitable<void>);
