import type { Awaitable, Labelled, Open, OpenClawConfig, OrFactory, Untyped } from "./values.js";

/** A Node `Buffer`, which these types cannot name. */
type Bytes = Untyped;

/** A provider's own settings. */
export type RealtimeProviderConfig = Record<string, unknown>;

export type RealtimeProviderResolveConfigContext = Open<{ cfg: OpenClawConfig; rawConfig: RealtimeProviderConfig }>;

export type RealtimeProviderConfiguredContext = Open<{ cfg?: OpenClawConfig; providerConfig: RealtimeProviderConfig }>;

export type RealtimeProvider<Members = unknown> = Labelled<
  {
    aliases?: string[];
    defaultModel?: string;
    models?: readonly string[];
    /** Auto-detection takes the lowest first. */
    autoSelectOrder?: number;
    resolveConfig?(context: RealtimeProviderResolveConfigContext): RealtimeProviderConfig;
    isConfigured(context: RealtimeProviderConfiguredContext): boolean;
  } & Members
>;

export interface RealtimeTranscriptionSessionCallbacks {
  onPartial?: (partial: string) => void;
  onTranscript?: (transcript: string) => void;
  onSpeechStart?: () => void;
  /** It ends the session. */
  onError?: (error: Error) => void;
}

export type RealtimeTranscriptionSessionCreateRequest = RealtimeTranscriptionSessionCallbacks &
  RealtimeProviderConfiguredContext;

export interface RealtimeTranscriptionSession {
  connect(): Promise<void>;
  sendAudio(audio: Bytes): void;
  /** Last transcripts are still taken until a promise that it gives has settled. */
  close(): Awaitable<void>;
  isConnected(): boolean;
}

export type RealtimeTranscriptionProviderPlugin = RealtimeProvider<{
  createSession(request: RealtimeTranscriptionSessionCreateRequest): RealtimeTranscriptionSession;
}>;

export type RealtimeVoiceAudioFormat =
  { encoding: "g711_ulaw"; sampleRateHz: 8000; channels: 1 } | { encoding: "pcm16"; sampleRateHz: 24000; channels: 1 };

export type RealtimeVoiceRole = "user" | "assistant";

export interface RealtimeVoiceTool {
  type: "function";
  name: string;
  description: string;
  parameters: { type: "object"; properties: Record<string, unknown>; required?: string[] };
}

export interface RealtimeVoiceToolCallEvent {
  itemId: string;
  callId: string;
  name: string;
  args: unknown;
}

export interface RealtimeVoiceToolResultOptions {
  /** The model takes the result, and does not speak of it. */
  suppressResponse?: boolean;
  /** Another result for the same call will follow. */
  willContinue?: boolean;
}

export interface RealtimeVoiceResponseOutcome {
  responseId?: string;
  status: "completed" | "cancelled" | "failed" | "incomplete";
  reason?: string;
  error?: { code?: string; message?: string; type?: string };
  message?: string;
}

export interface RealtimeVoiceBridgeCallbacks {
  onAudio: (audio: Bytes, metadata?: { itemId: string }) => void;
  onClearAudio: (reason?: "barge-in") => void;
  /** With `acknowledge`, that is called in place of the bridge's `acknowledgeMark`. */
  onMark?: (markName: string, acknowledge?: () => void) => void;
  onTranscript?: (role: RealtimeVoiceRole, text: string, isFinal: boolean) => void;
  onEvent?: (event: Open<{ direction: "client" | "server"; type: string }>) => void;
  onResponseDone?: (outcome: RealtimeVoiceResponseOutcome) => void;
  onToolCall?: (event: RealtimeVoiceToolCallEvent) => void;
  onReady?: () => void;
  /** It ends the session. */
  onError?: (error: Error) => void;
  onClose?: (reason: "completed" | "error") => void;
}

export type RealtimeVoiceBridgeCreateRequest = RealtimeVoiceBridgeCallbacks &
  RealtimeProviderConfiguredContext & {
    agentId?: string;
    audioFormat?: RealtimeVoiceAudioFormat;
    instructions?: string;
    language?: string;
    autoRespondToAudio?: boolean;
    interruptResponseOnInputAudio?: boolean;
    tools?: RealtimeVoiceTool[];
  };

export type RealtimeVoiceBridge = Open<{
  /** Continuous audio has no separate responses, and only the provider can interrupt it. */
  outputAudioMode?: "response" | "continuous";
  supportsToolResultContinuation?: boolean;
  supportsToolResultSuppression?: boolean;
  connect(): Promise<void>;
  sendAudio(audio: Bytes): void;
  setMediaTimestamp(ms: number): void;
  sendUserMessage?(text: string): void;
  triggerGreeting?(instructions?: string): void;
  handleBargeIn?(options?: { audioPlaybackActive?: boolean; force?: boolean }): void;
  submitToolResult(callId: string, result: unknown, options?: RealtimeVoiceToolResultOptions): Awaitable<void>;
  acknowledgeMark(markName?: string): void;
  /** Last transcripts are still taken until a promise that it gives has settled. */
  close(options?: { disposition?: "abort" | "detach" }): Awaitable<void>;
  isConnected(): boolean;
}>;

export type RealtimeVoiceProviderCapabilities = Open<{
  transports: string[];
  inputAudioFormats: RealtimeVoiceAudioFormat[];
  outputAudioFormats: RealtimeVoiceAudioFormat[];
  supportsBargeIn?: boolean;
  supportsToolCalls?: boolean;
}>;

export type RealtimeVoiceProviderPlugin = RealtimeProvider<{
  voices?: readonly string[];
  capabilities?: RealtimeVoiceProviderCapabilities;
  createBridge(request: RealtimeVoiceBridgeCreateRequest): RealtimeVoiceBridge;
}>;

export type TranscriptSourceKind = "live-audio" | "live-caption" | "posthoc-transcript" | "recording-stt";

/** Where a transcript comes from. Keys such as `accountId`, `channelId` and `meetingUrl` belong to the provider. */
export interface TranscriptSourceLocator {
  providerId: string;
  kind?: TranscriptSourceKind;
  [key: string]: string | undefined;
}

export interface TranscriptUtterance {
  id?: string;
  sessionId?: string;
  startedAt?: string;
  endedAt?: string;
  speaker?: { id?: string; label: string };
  text: string;
  final?: boolean;
  metadata?: Record<string, unknown>;
}

export interface TranscriptSessionDescriptor {
  sessionId: string;
  title?: string;
  source: TranscriptSourceLocator;
  startedAt: string;
  stoppedAt?: string;
  metadata?: Record<string, unknown>;
}

export interface TranscriptSourceStatus {
  sessionId?: string;
  active: boolean;
  message?: string;
  source?: TranscriptSourceLocator;
}

export interface TranscriptStartRequest {
  cfg?: OpenClawConfig;
  session: TranscriptSessionDescriptor;
  abortSignal?: AbortSignal;
  startupWaitMs?: number;
  onUtterance: (utterance: TranscriptUtterance) => Awaitable<void>;
  /** `active: false` ends the capture for good, and `stop` is then not called. */
  onStatus?: (status: TranscriptSourceStatus) => Awaitable<void>;
}

export interface TranscriptStopRequest {
  cfg?: OpenClawConfig;
  sessionId: string;
  source: TranscriptSourceLocator;
  reason?: string;
}

export interface TranscriptImportRequest {
  cfg?: OpenClawConfig;
  session: TranscriptSessionDescriptor;
  text: string;
  speakerLabel?: string;
}

export type TranscriptOutcome<Success> = ({ ok: true } & Success) | { ok: false; error: string };

export type TranscriptSourceProvider = Open<{
  id: string;
  name: string;
  aliases?: readonly string[];
  sourceKinds: readonly TranscriptSourceKind[];
  /** Asked before each start and import. Anything but `ok: true` refuses it. */
  accessControl?: {
    channelId: string;
    resolveAccountId(params: {
      cfg?: OpenClawConfig;
      source: TranscriptSourceLocator;
    }): TranscriptOutcome<{ value: string | undefined }>;
    authorize(
      params: Open<{ action: string; caller: Open<{ kind: string }>; source: TranscriptSourceLocator }>,
    ): Promise<TranscriptOutcome<{ value?: unknown }>>;
  };
  start?(request: TranscriptStartRequest): Promise<TranscriptOutcome<{ session: TranscriptSessionDescriptor }>>;
  stop?(request: TranscriptStopRequest): Promise<TranscriptOutcome<{ sessionId: string; stoppedAt?: string }>>;
  importTranscript?(request: TranscriptImportRequest): Promise<TranscriptUtterance[]>;
}>;

export interface RealtimeApi {
  registerRealtimeTranscriptionProvider(provider: OrFactory<RealtimeTranscriptionProviderPlugin>): void;
  registerRealtimeVoiceProvider(provider: OrFactory<RealtimeVoiceProviderPlugin>): void;
  registerTranscriptSourceProvider(provider: TranscriptSourceProvider): void;
}

export type MediaProviderMethod =
  keyof RealtimeApi | `register${"Speech" | `${"Image" | "Music" | "Video"}Generation`}Provider`;

export type ImagesDescriptionRequest = Open<{
  images: { buffer: Bytes; fileName?: string; mime?: string }[];
  provider: string;
  model: string;
  prompt?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}>;

export interface RealtimeHost {
  /** Those of the plugins that have loaded, in the order of auto-detection. With `name`, only the one that goes by it. */
  readonly providers: (method: MediaProviderMethod, name?: string) => ReadonlyArray<Open<{ id: string }>>;
  /** Asks a chat model about images, past any plugin's `describeImage`. */
  readonly lookWithModel: (request: ImagesDescriptionRequest) => Promise<{ text: string; model?: string }>;
}
