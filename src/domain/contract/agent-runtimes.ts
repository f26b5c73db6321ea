import type { Awaitable, Labelled, Open } from "./values.js";

export type CliBackendPlugin = Open<{ id: string; config: Open<{ command: string; args?: string[] }> }>;

export type AgentHarness = Labelled<{
  supports(context: Open<{ provider: string; modelId?: string }>): { supported: boolean; priority?: number };
  runAttempt(params: Open): Promise<Open>;
}>;

export interface AgentRuntimeApi {
  registerCliBackend(backend: CliBackendPlugin): void;
  registerAgentHarness(harness: AgentHarness, options?: Open): void;
  registerCodexAppServerExtensionFactory(factory: (runtime: Open) => Awaitable<void>): void;
}

export type AgentRuntimeHost = Record<never, never>;
