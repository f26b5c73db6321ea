import type { PluginCron } from "./cron.js";
import type { MigrationProvider, SecurityAuditCollector } from "./maintenance.js";
import type { GatewayRequestHandler } from "./methods.js";
import type {
  NodeDuplexChannel,
  NodeDuplexParams,
  NodeHostCommand,
  NodeInvokeParams,
  NodeInvokePolicy,
} from "./nodes.js";
import type { HttpHandler, HttpRoute } from "./routes.js";
import type { Awaitable, JsonValue, Open, OpenClawConfig, OperatorScope, PluginLogger } from "./values.js";

export type * from "./maintenance.js";
export type * from "./methods.js";
export type * from "./nodes.js";
export type * from "./routes.js";

export interface OpenClawPluginServiceContext {
  config: OpenClawConfig;
  workspaceDir?: string;
  stateDir: string;
  logger: PluginLogger;
  getCron?: () => PluginCron;
  gatewayEvents?: { emit(name: string, payload: JsonValue, options: { scope: OperatorScope }): void };
  /** For faults after `start` has ended. One that stands is among the plugin's diagnostics. */
  serviceHealth?: { reportFailure(error: unknown): void; clearFailure(): void };
  /** For the commands that the plugin has registered, or has a policy for, until the service stops. */
  invokeNode?: (params: Omit<NodeInvokeParams, "scopes">) => Promise<unknown>;
  openNodeDuplex?: (params: Omit<NodeDuplexParams, "scopes">) => Promise<NodeDuplexChannel>;
}

export interface OpenClawPluginService {
  id: string;
  /** A change under one of these config paths reloads the plugin. */
  reload?: { configPrefixes: readonly string[] };
  start(context: OpenClawPluginServiceContext): Awaitable<void>;
  stop?(context: OpenClawPluginServiceContext): Awaitable<void>;
}

export interface GatewayDiscoveryService {
  id: string;
  advertise(
    context: Open<{ machineDisplayName: string; gatewayPort: number; gatewayTlsEnabled: boolean }>,
  ): Awaitable<{ stop?(): Awaitable<void> } | void>;
}

export interface ReloadRules {
  restartPrefixes?: string[];
  hotPrefixes?: string[];
  noopPrefixes?: string[];
}

export interface GatewayApi {
  registerHttpRoute(route: HttpRoute): void;
  /** @deprecated Use `registerHttpRoute`. */
  registerHttpHandler(handler: HttpHandler): void;
  registerGatewayMethod(name: string, handler: GatewayRequestHandler, options?: Open<{ scope?: OperatorScope }>): void;
  registerGatewayAccessPolicy(policy: Open<{ authorize(context: Open): unknown }>): void;
  registerService(service: OpenClawPluginService): void;
  registerGatewayDiscoveryService(service: GatewayDiscoveryService): void;
  registerReload(rules: ReloadRules): void;
  registerConfigMigration(
    migrate: (config: OpenClawConfig) => { config: OpenClawConfig; changes: string[] } | null | undefined,
  ): void;
  registerAutoEnableProbe(
    probe: (context: {
      config: OpenClawConfig;
      env: Record<string, string | undefined>;
    }) => string | string[] | null | undefined,
  ): void;
  registerMigrationProvider(provider: MigrationProvider): void;
  registerSecurityAuditCollector(collector: SecurityAuditCollector): void;
  registerNodeHostCommand(command: NodeHostCommand): void;
  registerNodeInvokePolicy(policy: NodeInvokePolicy): void;
}
