import type { Capabilities } from "./capabilities/capabilities.js";
import type { Realtime } from "./capabilities/realtime.js";
import type { Channels } from "./channels/channels.js";
import type { Cron } from "./cron/cron.js";
import type { CronAccess } from "./cron/cron-access.js";
import type { SystemEvents } from "./cron/system-events.js";
import type { Tasks } from "./cron/tasks.js";
import type { GatewayEvents } from "./gateway/gateway-events.js";
import type { LateRoutes } from "./gateway/late-routes.js";
import type { LocalGateway } from "./gateway/local-gateway.js";
import type { PluginMethods } from "./gateway/plugin-methods.js";
import type { Suspension } from "./gateway/suspension.js";
import type { Activity } from "./host/activity.js";
import type { HostConfig } from "./host/host-config.js";
import type { Installs } from "./host/installs.js";
import type { Lifecycle } from "./host/lifecycle.js";
import type { Reloads } from "./host/reloads.js";
import type { Replicas } from "./host/replicas.js";
import type { Reporter } from "./host/reporter.js";
import type { Runner } from "./host/runner.js";
import type { RunningHost } from "./host/running-host.js";
import type { SetupPass } from "./host/setup-pass.js";
import type { Telemetry } from "./host/telemetry.js";
import type { HarnessTools } from "./mcp/harness-tools.js";
import type { McpConnections } from "./mcp/mcp-connections.js";
import type { McpServers } from "./mcp/mcp-servers.js";
import type { ContextEngines } from "./memory/context-engines.js";
import type { Embeddings } from "./memory/embeddings.js";
import type { Memory } from "./memory/memory.js";
import type { Nodes } from "./nodes/nodes.js";
import type { Approvals } from "./plugins/approvals.js";
import type { HookDecisions } from "./plugins/hook-decisions.js";
import type { Inspector } from "./plugins/inspector.js";
import type { InternalHooks } from "./plugins/internal-hooks.js";
import type { PluginCatalog } from "./plugins/plugin-catalog.js";
import type { PluginStatus } from "./plugins/plugin-status.js";
import type { Plugins } from "./plugins/plugins.js";
import type { Providers } from "./plugins/providers.js";
import type { RegistrationModes } from "./plugins/registration-modes.js";
import type { Tools } from "./plugins/tools.js";
import type { Approver } from "./ports/approver.js";
import type { ConfigSource } from "./ports/config-source.js";
import type { Environment } from "./ports/environment.js";
import type { LogSink } from "./ports/log-sink.js";
import type { McpClients } from "./ports/mcp-clients.js";
import type { MediaAccess } from "./ports/media-access.js";
import type { ModelApis } from "./ports/model-apis.js";
import type { ModuleLoader } from "./ports/module-loader.js";
import type { PackageStore } from "./ports/package-store.js";
import type { PluginSource } from "./ports/plugin-source.js";
import type { Processes } from "./ports/processes.js";
import type { PromptFiles } from "./ports/prompt-files.js";
import type { Schemas } from "./ports/schemas.js";
import type { Secrets } from "./ports/secrets.js";
import type { Storage } from "./ports/storage.js";
import type { TelemetryExport } from "./ports/telemetry-export.js";
import type { Timekeeper } from "./ports/timekeeper.js";
import type { ToolBridge } from "./ports/tool-bridge.js";
import type { Discussions } from "./sessions/discussions.js";
import type { Injections } from "./sessions/injections.js";
import type { SessionEnds } from "./sessions/session-ends.js";
import type { SessionStore } from "./sessions/session-store.js";
import type { Sessions } from "./sessions/sessions.js";
import type { AgentEvents } from "./turns/agent-events.js";
import type { AgentRuntimes } from "./turns/agent-runtimes.js";
import type { Chat } from "./turns/chat.js";
import type { ModelAuth } from "./turns/model-auth.js";
import type { Models } from "./turns/models.js";
import type { Prompts } from "./turns/prompts.js";
import type { RunContexts } from "./turns/run-contexts.js";
import type { Runs } from "./turns/runs.js";
import type { Skills } from "./turns/skills.js";
import type { Subagents } from "./turns/subagents.js";
import type { Turns } from "./turns/turns.js";
import type { Workers } from "./workers/workers.js";

/** What a host needs from the world. */
export type Ports =
  | Approver
  | ConfigSource
  | Environment
  | LogSink
  | McpClients
  | ModelApis
  | ModuleLoader
  | PackageStore
  | PluginSource
  | Processes
  | PromptFiles
  | Schemas
  | Secrets
  | Storage
  | TelemetryExport
  | ToolBridge
  | MediaAccess
  | Timekeeper;

/** The services that have run no plugin code by the time they are built. */
export type CatalogServices =
  | Activity
  | AgentEvents
  | Discussions
  | CronAccess
  | HostConfig
  | Injections
  | Inspector
  | LateRoutes
  | ModelAuth
  | Models
  | LocalGateway
  | PluginCatalog
  | RegistrationModes
  | Replicas
  | Reporter
  | RunContexts
  | RunningHost
  | SessionStore
  | SetupPass
  | SystemEvents
  | Tasks;

export type HostServices =
  | CatalogServices
  | Approvals
  | Channels
  | Chat
  | Cron
  | GatewayEvents
  | HarnessTools
  | HookDecisions
  | Installs
  | InternalHooks
  | Lifecycle
  | McpConnections
  | McpServers
  | Nodes
  | PluginMethods
  | Plugins
  | PluginStatus
  | Prompts
  | Reloads
  | Runner
  | Runs
  | SessionEnds
  | Sessions
  | Subagents
  | Skills
  | Suspension
  | Telemetry
  | Tools
  | Turns
  | Providers
  | Embeddings
  | Memory
  | ContextEngines
  | Capabilities
  | Realtime
  | AgentRuntimes
  | Workers;
