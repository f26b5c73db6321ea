import type { Awaitable, Open, OpenClawConfig, SecretRef, Untyped } from "./values.js";

type Labelled<Members = unknown> = Open<{ id: string; label: string } & Members>;

export type ProviderPlugin = Labelled<{
  auth: Labelled<{ kind: "api_key" | "oauth" | "token" | "device_code" | "custom"; run(context: Open): Untyped }>[];
  aliases?: string[];
  envVars?: string[];
  catalog?: {
    order?: "simple" | "profile" | "paired" | "late";
    run(context: Open): Awaitable<Open | null | undefined>;
  };
}>;

export type ModelCatalogProvider = Open<{
  provider: string;
  kinds: ("text" | "voice" | "image_generation" | "video_generation" | "music_generation")[];
  staticCatalog?(context: Open): Awaitable<Open[] | null | undefined>;
  liveCatalog?(context: Open): Awaitable<Open[] | null | undefined>;
}>;

export type CliBackendPlugin = Open<{ id: string; config: Open<{ command: string; args?: string[] }> }>;

export type AgentHarness = Labelled<{
  supports(context: Open<{ provider: string; modelId?: string }>): { supported: boolean; priority?: number };
  runAttempt(params: Open): Promise<Open>;
}>;

export interface WorkerLease {
  leaseId: string;
  ssh?: { host: string; port: number; user: string; hostKey: string; keyRef: SecretRef };
  node?: { deviceId: string };
}

export type WorkerSshIdentity = { kind: "path"; path: string } | { kind: "material"; contents: string };

export type WorkerProvider = Open<{
  id: string;
  provision(profile: Open, operationId: string, options?: Open): Promise<WorkerLease>;
  inspect(lease: {
    leaseId: string;
    profile: Open;
  }): Promise<{ status: "active" | "dormant" | "destroyed" | "unknown" }>;
  destroy(lease: { leaseId: string; profile: Open }): Promise<void>;
  renew?(leaseId: string): Promise<void>;
  /** Names the lease that an operation has or would have, and allocates nothing. */
  resolveAllocation?(profile: Open, operationId: string): Promise<{ leaseId: string; sharedHost?: boolean }>;
  resolveSshIdentity?(request: { leaseId: string; profile: Open; keyRef: SecretRef }): Promise<WorkerSshIdentity>;
}>;

export type EmbeddingProviderAdapter = Open<{
  id: string;
  defaultModel?: string;
  transport?: "local" | "remote";
  create(options: Open<{ config: OpenClawConfig; model: string }>): Awaitable<Open<{ provider: Open | null }>>;
}>;

export type SpeechProviderPlugin = Labelled<{
  isConfigured(context: Open): boolean;
  synthesize(request: Open<{ text: string }>): Promise<Open<{ audioBuffer: Uint8Array; outputFormat: string }>>;
}>;

export type RealtimeTranscriptionProviderPlugin = Labelled<{
  isConfigured(context: Open): boolean;
  createSession(request: Open): Open;
}>;

export type RealtimeVoiceProviderPlugin = Labelled<{
  isConfigured(context: Open): boolean;
  createBridge(request: Open): Open;
}>;

export type MediaUnderstandingProviderPlugin = Open<{ id: string; capabilities?: ("image" | "audio" | "video")[] }>;

export type TranscriptSourceProvider = Open<{ id: string; name: string; sourceKinds: string[] }>;

type Generation<Method extends string> = Open<
  { id: string; capabilities: Open; defaultModel?: string; models?: string[] } & Record<
    Method,
    (request: Open<{ provider: string; model: string; prompt: string }>) => Promise<Open>
  >
>;

export type WebProviderPlugin = Labelled<{
  hint: string;
  envVars: string[];
  credentialPath: string;
  createTool(context: Open<{ config?: OpenClawConfig }>): {
    description: string;
    parameters: object;
    execute(args: Record<string, unknown>, context?: Open): Promise<Record<string, unknown>>;
  } | null;
}>;

export interface TextTransforms {
  input?: { from: string | RegExp; to: string }[];
  output?: { from: string | RegExp; to: string }[];
}

/** Speech and realtime providers may be given as a function of the host's catalog context. */
type OrFactory<Provider> = Provider | ((context: Open) => Provider);

export interface ProviderApi {
  registerProvider(provider: ProviderPlugin): void;
  registerModelCatalogProvider(provider: ModelCatalogProvider): void;
  registerCliBackend(backend: CliBackendPlugin): void;
  registerAgentHarness(harness: AgentHarness, options?: Open): void;
  registerTextTransforms(transforms: TextTransforms): void;
  registerWorkerProvider(provider: WorkerProvider): void;
  registerMcpServerConnectionResolver(resolver: {
    serverName: string;
    resolve(requester: {
      requesterSenderId: string;
      agentAccountId?: string;
      messageChannel?: string;
    }): Awaitable<{ url: string; headers?: Record<string, string> } | null>;
  }): void;
  registerEmbeddingProvider(adapter: EmbeddingProviderAdapter): void;
  registerSpeechProvider(provider: OrFactory<SpeechProviderPlugin>): void;
  registerRealtimeTranscriptionProvider(provider: OrFactory<RealtimeTranscriptionProviderPlugin>): void;
  registerRealtimeVoiceProvider(provider: OrFactory<RealtimeVoiceProviderPlugin>): void;
  registerMediaUnderstandingProvider(provider: MediaUnderstandingProviderPlugin): void;
  registerTranscriptSourceProvider(provider: TranscriptSourceProvider): void;
  registerImageGenerationProvider(provider: Generation<"generateImage">): void;
  registerMusicGenerationProvider(provider: Generation<"generateMusic">): void;
  registerVideoGenerationProvider(provider: Generation<"generateVideo">): void;
  registerWebFetchProvider(provider: WebProviderPlugin): void;
  registerWebSearchProvider(provider: WebProviderPlugin): void;
  registerDecisionProvider(provider: Open<{ id: string }>): void;
  registerDetachedTaskRuntime(runtime: Open): void;
  registerCodexAppServerExtensionFactory(factory: (runtime: Open) => Awaitable<void>): void;
}
