import type { Activity } from "./activity.js";
import type { AgentEvents } from "./agent-events.js";
import type { Approvals } from "./approvals.js";
import type { Approver } from "./approver.js";
import type { Chat } from "./chat.js";
import type { ConfigSource } from "./config-source.js";
import type { Cron } from "./cron.js";
import type { CronAccess } from "./cron-access.js";
import type { Discussions } from "./discussions.js";
import type { Environment } from "./environment.js";
import type { GatewayEvents } from "./gateway-events.js";
import type { HookDecisions } from "./hook-decisions.js";
import type { HostConfig } from "./host-config.js";
import type { Injections } from "./injections.js";
import type { Inspector } from "./inspector.js";
import type { Installs } from "./installs.js";
import type { InternalHooks } from "./internal-hooks.js";
import type { LateRoutes } from "./late-routes.js";
import type { Lifecycle } from "./lifecycle.js";
import type { LocalGateway } from "./local-gateway.js";
import type { LogSink } from "./log-sink.js";
import type { ModelApis } from "./model-apis.js";
import type { Models } from "./models.js";
import type { ModuleLoader } from "./module-loader.js";
import type { PackageStore } from "./package-store.js";
import type { PluginCatalog } from "./plugin-catalog.js";
import type { PluginMethods } from "./plugin-methods.js";
import type { PluginSource } from "./plugin-source.js";
import type { PluginStatus } from "./plugin-status.js";
import type { Plugins } from "./plugins.js";
import type { Processes } from "./processes.js";
import type { PromptFiles } from "./prompt-files.js";
import type { Prompts } from "./prompts.js";
import type { RegistrationModes } from "./registration-modes.js";
import type { Reloads } from "./reloads.js";
import type { Reporter } from "./reporter.js";
import type { RunContexts } from "./run-contexts.js";
import type { Runner } from "./runner.js";
import type { RunningHost } from "./running-host.js";
import type { Runs } from "./runs.js";
import type { Schemas } from "./schemas.js";
import type { Secrets } from "./secrets.js";
import type { SessionEnds } from "./session-ends.js";
import type { SessionStore } from "./session-store.js";
import type { Sessions } from "./sessions.js";
import type { SetupPass } from "./setup-pass.js";
import type { Skills } from "./skills.js";
import type { Storage } from "./storage.js";
import type { Subagents } from "./subagents.js";
import type { Suspension } from "./suspension.js";
import type { SystemEvents } from "./system-events.js";
import type { Tasks } from "./tasks.js";
import type { Telemetry } from "./telemetry.js";
import type { TelemetryExport } from "./telemetry-export.js";
import type { Timekeeper } from "./timekeeper.js";
import type { Tools } from "./tools.js";
import type { Turns } from "./turns.js";

/** What a host needs from the world. */
export type Ports =
  | Approver
  | ConfigSource
  | Environment
  | LogSink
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
  | Models
  | LocalGateway
  | PluginCatalog
  | RegistrationModes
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
  | Chat
  | Cron
  | GatewayEvents
  | HookDecisions
  | Installs
  | InternalHooks
  | Lifecycle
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
  | Turns;
