import type { PluginRuntime } from "./runtime.js";
import type { Awaitable, Open, OpenClawConfig, PluginLogger } from "./values.js";

export interface SecurityAuditFinding {
  checkId: string;
  severity: "info" | "warn" | "critical";
  title: string;
  detail: string;
  remediation?: string;
}

export type SecurityAuditCollector = (context: {
  config: OpenClawConfig;
  sourceConfig: OpenClawConfig;
  env: Record<string, string | undefined>;
  stateDir: string;
  configPath: string;
}) => Awaitable<SecurityAuditFinding[]>;

export interface MigrationItem {
  id: string;
  /** Such as `config`, `secret`, `skill` or `file`. */
  kind: string;
  /** Such as `copy`, `merge`, `archive` or `manual`. */
  action: string;
  status: "planned" | "migrated" | "skipped" | "warning" | "conflict" | "error";
  source?: string;
  target?: string;
  message?: string;
  reason?: string;
  sensitive?: boolean;
  applyPhase?: "before-promotion" | "after-promotion";
  deferredCompletion?: true;
  sourceRevision?: { algorithm: "sha256"; digest: string };
  details?: Record<string, unknown>;
}

export type MigrationSummary = Record<
  "total" | "planned" | "migrated" | "skipped" | "conflicts" | "errors" | "sensitive",
  number
>;

export interface MigrationDetection {
  found: boolean;
  source?: string;
  label?: string;
  confidence?: "low" | "medium" | "high";
  message?: string;
}

export interface MigrationPlan {
  providerId: string;
  source: string;
  target?: string;
  summary: MigrationSummary;
  items: MigrationItem[];
  warnings?: string[];
  nextSteps?: string[];
  metadata?: Record<string, unknown>;
}

export interface MigrationApplyResult extends MigrationPlan {
  backupPath?: string;
  reportDir?: string;
}

export type MigrationConfigRuntime = Pick<PluginRuntime["config"], "current" | "mutateConfigFile">;

export interface MigrationProviderContext {
  config: OpenClawConfig;
  stateDir: string;
  logger: PluginLogger;
  runtime?: PluginRuntime;
  configRuntime?: MigrationConfigRuntime;
  targetAgentId?: string;
  itemKinds?: readonly string[];
  source?: string;
  includeSecrets?: boolean;
  overwrite?: boolean;
  providerOptions?: Record<string, unknown>;
  backupPath?: string;
  reportDir?: string;
  signal?: AbortSignal;
}

export type MigrationProvider = Open<{
  id: string;
  label: string;
  description?: string;
  detect?(context: MigrationProviderContext): Awaitable<MigrationDetection>;
  prepareApply?(context: MigrationProviderContext): Awaitable<{ dispose?(): Awaitable<void> } | undefined>;
  plan(context: MigrationProviderContext): Awaitable<MigrationPlan>;
  apply(context: MigrationProviderContext, plan?: MigrationPlan): Awaitable<MigrationApplyResult>;
}>;
