import type { Awaitable, Open, OpenClawConfig } from "./values.js";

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

export type MigrationProvider = Open<{
  id: string;
  label: string;
  plan(context: Open): Awaitable<Open>;
  apply(context: Open, plan?: Open): Awaitable<Open>;
}>;
