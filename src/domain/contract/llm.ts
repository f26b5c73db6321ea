import type { Open } from "./values.js";

export interface LlmCompleteParams {
  messages: { role: "system" | "user" | "assistant"; content: string }[];
  systemPrompt?: string;
  /** `provider/model` or an alias. It needs `plugins.entries.<id>.llm.allowModelOverride`. */
  model?: string;
  /** Any but the default agent needs `plugins.entries.<id>.llm.allowAgentIdOverride`. */
  agentId?: string;
  maxTokens?: number;
  temperature?: number;
  /** A thinking level. */
  reasoning?: string;
  /** OpenAI's `response_format`, or a JSON Schema. */
  responseFormat?: Open;
  signal?: AbortSignal;
  purpose?: string;
  /** Chela refuses this. */
  requiredAuthMode?: "oauth";
  /** Every completion is isolated, in that it has no tools and no session. `authProfileId` is refused. */
  execution?: { mode: "isolated-agent-runtime"; authProfileId?: string; timeoutMs?: number };
}

export interface LlmCompleteResult {
  text: string;
  provider: string;
  model: string;
  stopReason: "stop" | "length" | "toolUse" | "error" | "aborted";
  agentId: string;
  usage: {
    inputTokens: number;
    outputTokens: number;
    cacheReadTokens: number;
    cacheWriteTokens: number;
    totalTokens: number;
    /** Absent unless the config has the model's prices. */
    costUsd?: number;
  };
  execution: { mode: "direct-provider"; owner: { kind: "provider"; id: string } };
  audit: { caller: { kind: "plugin"; id: string }; purpose?: string };
}

export interface LlmRuntime {
  complete(params: LlmCompleteParams): Promise<LlmCompleteResult>;
}

export interface ProviderAuth {
  /** Absent for an endpoint that needs none, and for `aws-sdk`. */
  apiKey?: string;
  source: string;
  mode: "api-key" | "oauth" | "token" | "aws-sdk";
  profileId?: string;
}

/** With the key that the provider's plugin gives in exchange, if it does that. */
export type ProviderRuntimeAuth = ProviderAuth & { baseUrl?: string; request?: Open; expiresAt?: number };

type Whose = Open<{
  /** The default is the default agent's. */
  agentDir?: string;
  /** This stored profile, or an error. */
  profileId?: string;
  signal?: AbortSignal;
}>;

type OfModel = Whose & { model: Open<{ provider: string; baseUrl?: string }> };

/** Keys come from the host's config, store and variables, whatever `cfg` is passed. */
export interface ModelAuthRuntime {
  resolveApiKeyForProvider(params: Whose & { provider: string }): Promise<ProviderAuth>;
  getApiKeyForModel(params: OfModel): Promise<ProviderAuth>;
  getRuntimeAuthForModel(params: OfModel): Promise<ProviderRuntimeAuth>;
}
