import type { Awaitable, Open, OpenClawConfig } from "../../../../domain/contract/values.js";

type Settings = Record<string, unknown>;

/** `tools.web.search`. */
export type SearchConfigRecord = Open<{
  enabled?: boolean;
  provider?: string;
  maxResults?: number;
  timeoutSeconds?: number;
  cacheTtlMinutes?: number;
}>;

export type WebCredentialResolutionSource = "config" | "secretRef" | "env" | "missing";

export interface WebToolExecutionContext {
  signal?: AbortSignal;
  /** Throws once the caller has lost its authority. */
  assertCurrent?: () => void;
}

export interface WebToolDefinition {
  description: string;
  parameters: object;
  execute(args: Record<string, unknown>, context?: WebToolExecutionContext): Promise<Record<string, unknown>>;
}

export interface CredentialAccessors {
  inactiveSecretPaths?: string[];
  getCredentialValue(settings?: Settings): unknown;
  setCredentialValue(settings: Settings, value: unknown): void;
  getConfiguredCredentialValue?(config?: OpenClawConfig): unknown;
  setConfiguredCredentialValue?(config: OpenClawConfig, value: unknown): void;
}

type WebProvider<Context> = Open<
  CredentialAccessors & {
    id: string;
    label: string;
    hint: string;
    envVars: string[];
    placeholder: string;
    signupUrl: string;
    credentialPath: string;
    requiresCredential?: boolean;
    autoDetectOrder?: number;
    applySelectionConfig?(config: OpenClawConfig): OpenClawConfig;
    createTool(context: Open<{ config?: OpenClawConfig } & Context>): WebToolDefinition | null;
  }
>;

export type WebSearchProviderSetupContext = Open<{ config: OpenClawConfig; prompter: Open; runtime: Open }>;

export type WebSearchProviderPlugin = WebProvider<{ searchConfig?: Settings }> & {
  runSetup?(context: WebSearchProviderSetupContext): Awaitable<OpenClawConfig>;
};

export type WebFetchProviderPlugin = WebProvider<{ fetchConfig?: Settings }>;
