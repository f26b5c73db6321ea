import type { Awaitable, Labelled, Open, OpenClawConfig, OrFactory, Untyped } from "./values.js";

/** A Node `Buffer`, which these types cannot name. */
type Bytes = Untyped;

export type SpeechProviderPlugin = Labelled<{
  aliases?: string[];
  autoSelectOrder?: number;
  defaultTimeoutMs?: number;
  isConfigured(context: Open): boolean;
  synthesize(request: Open<{ text: string }>): Promise<Open<{ audioBuffer: Uint8Array; outputFormat: string }>>;
}>;

export type MediaKind = "image" | "audio" | "video";

export type MediaUnderstandingProviderPlugin = Open<{ id: string; capabilities?: MediaKind[] }>;

export type GenerationProviderPlugin = Open<{
  id: string;
  capabilities: Open;
  defaultModel?: string;
  models?: string[];
}>;

type Generation<Method extends string> = GenerationProviderPlugin &
  Record<Method, (request: Open<{ provider: string; model: string; prompt: string }>) => Promise<Open>>;

export interface WebTool {
  description: string;
  parameters: object;
  execute(args: Record<string, unknown>, context?: Open): Awaitable<Record<string, unknown>>;
}

export type WebProviderPlugin = Labelled<{
  hint: string;
  envVars: string[];
  credentialPath: string;
  requiresCredential?: boolean;
  autoDetectOrder?: number;
  createTool(context: Open<{ config?: OpenClawConfig }>): WebTool | null;
}>;

export interface CapabilityApi {
  registerSpeechProvider(provider: OrFactory<SpeechProviderPlugin>): void;
  registerMediaUnderstandingProvider(provider: MediaUnderstandingProviderPlugin): void;
  registerImageGenerationProvider(provider: Generation<"generateImage">): void;
  registerMusicGenerationProvider(provider: Generation<"generateMusic">): void;
  registerVideoGenerationProvider(provider: Generation<"generateVideo">): void;
  registerWebFetchProvider(provider: WebProviderPlugin): void;
  registerWebSearchProvider(provider: WebProviderPlugin): void;
}

/** What most calls take. Without `cfg`, the host's config applies. */
type Call<Members = unknown> = Open<{ cfg?: OpenClawConfig; agentId?: string; timeoutMs?: number } & Members>;

export type SpeechParams = Call<{
  text: string;
  channel?: string;
  accountId?: string;
  overrides?: { provider?: string; providerOverrides?: Record<string, Record<string, unknown>> };
  disableFallback?: boolean;
}>;

export interface TtsProviderAttempt {
  provider: string;
  outcome: "success" | "skipped" | "failed";
  reasonCode: "success" | "no_provider_registered" | "not_configured" | "timeout" | "provider_error";
  error?: string;
}

/** A failure is an answer too, with `success: false` and an `error`. */
export interface TtsResult {
  success: boolean;
  error?: string;
  latencyMs?: number;
  provider?: string;
  persona?: string;
  fallbackFrom?: string;
  attemptedProviders?: string[];
  attempts?: TtsProviderAttempt[];
  outputFormat?: string;
  fileExtension?: string;
  voiceCompatible?: boolean;
  target?: "audio-file" | "voice-note";
  audioPath?: string;
  audioAsVoice?: boolean;
  audioBuffer?: Bytes;
  sampleRate?: number;
  audioStream?: ReadableStream<Uint8Array>;
  release?: () => Promise<void>;
}

export type SpeechVoice = Open<{ id: string; name?: string }>;

export interface PreparedTtsRequest {
  cfg: OpenClawConfig;
  directives: { cleanedText: string; ttsText?: string; hasDirective: boolean; overrides: Open; warnings: string[] };
}

export type MediaFileParams = Call<{
  filePath: string;
  mime?: string;
  prompt?: string;
  language?: string;
  scopeContext?: { sessionKey?: string; channel?: string; chatType?: string };
}>;

export interface MediaFileResult {
  /** Nothing when no provider is configured, or the config rules the call out. `decision` says which. */
  text: string | undefined;
  provider?: string;
  model?: string;
  output?: Open<{ kind: string; attachmentIndex: number; text: string; provider: string }>;
  decision?: Open<{ capability: MediaKind; outcome: string }>;
}

export type ExtractionParams = Call<{ provider: string; model: string; instructions: string; input: Open[] }>;

export type GenerateParams = Call<{ prompt: string; modelOverride?: string }>;

/** A video may have only a `url`. */
export type GeneratedAsset = Open<{ buffer?: Bytes; url?: string; mimeType: string; fileName?: string }>;

export type Generated<Key extends string = never> = Record<Key, GeneratedAsset[]> &
  Open<{
    provider: string;
    model: string;
    attempts: { provider: string; model?: string; error: string }[];
    ignoredOverrides: { key: string; value: unknown }[];
    normalization?: Record<string, Open>;
  }>;

/** It must answer at once, so it has the providers of the plugins that have loaded. */
type Listing<Provider> = (params?: { config?: OpenClawConfig }) => Provider[];

interface GenerationRuntime<Key extends string> {
  generate(params: GenerateParams): Promise<Generated<Key>>;
  listProviders: Listing<GenerationProviderPlugin>;
}

export type WebParams = Open<{
  args: Record<string, unknown>;
  config?: OpenClawConfig;
  providerId?: string;
  signal?: AbortSignal;
}>;

export interface CapabilityRuntime {
  tts: {
    prepareTtsRequest(params: Call<{ text: string; override?: Open }>): Promise<PreparedTtsRequest>;
    textToSpeech(params: SpeechParams): Promise<TtsResult>;
    textToSpeechStream(params: SpeechParams): Promise<TtsResult>;
    textToSpeechTelephony(params: SpeechParams): Promise<TtsResult>;
    listVoices(params: Call<{ provider?: string; apiKey?: string; baseUrl?: string }>): Promise<SpeechVoice[]>;
  };
  mediaUnderstanding: {
    resolveAudioInputBudget(params: Call): Promise<{ enabled: false } | { enabled: true; maxBytes: number }>;
    runFile(params: MediaFileParams & { capability: MediaKind }): Promise<MediaFileResult>;
    describeImageFile(params: MediaFileParams): Promise<MediaFileResult>;
    describeImageFileWithModel(
      params: MediaFileParams & { provider: string; model: string },
    ): Promise<{ text: string; model?: string }>;
    extractStructuredWithModel(params: ExtractionParams): Promise<Open<{ text: string; parsed?: unknown }>>;
    describeVideoFile(params: MediaFileParams): Promise<MediaFileResult>;
    transcribeAudioFile(params: MediaFileParams): Promise<MediaFileResult>;
  };
  /** @deprecated Use `mediaUnderstanding`. */
  stt: Pick<CapabilityRuntime["mediaUnderstanding"], "transcribeAudioFile">;
  imageGeneration: GenerationRuntime<"images">;
  musicGeneration: GenerationRuntime<"tracks">;
  videoGeneration: GenerationRuntime<"videos">;
  webSearch: {
    search(params: WebParams): Promise<{ provider: string; result: Record<string, unknown> }>;
    listProviders: Listing<WebProviderPlugin & { pluginId: string }>;
  };
}
