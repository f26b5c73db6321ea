import type { Awaitable, Open, OpenClawConfig, SecretInput } from "./values.js";

export type EmbeddingInput =
  | string
  | {
      text: string;
      parts?: ({ type: "text"; text: string } | { type: "inline-data"; mimeType: string; data: string })[];
    };

export interface EmbeddingProviderCallOptions {
  signal?: AbortSignal;
  inputType?: "query" | "document" | "semantic" | "classification" | "clustering";
}

export interface EmbeddingProvider {
  id: string;
  model: string;
  dimensions?: number;
  maxInputTokens?: number;
  embed(input: EmbeddingInput, options?: EmbeddingProviderCallOptions): Promise<number[]>;
  /** One vector for each input, in order. */
  embedBatch(inputs: EmbeddingInput[], options?: EmbeddingProviderCallOptions): Promise<number[][]>;
  close?(): Awaitable<void>;
}

/** The older shape, which takes only text. */
export interface MemoryEmbeddingProvider extends Omit<EmbeddingProvider, "embed" | "embedBatch"> {
  embedQuery(text: string, options?: EmbeddingProviderCallOptions): Promise<number[]>;
  embedBatch(texts: string[], options?: EmbeddingProviderCallOptions): Promise<number[][]>;
}

export interface EmbeddingBatchChunk {
  text: string;
}

export interface EmbeddingBatchOptions {
  agentId: string;
  chunks: EmbeddingBatchChunk[];
  wait: boolean;
  concurrency: number;
  pollIntervalMs: number;
  timeoutMs: number;
  debug(message: string, data?: Record<string, unknown>): void;
  /** Chela's own: aborted once nobody waits for the job. */
  signal?: AbortSignal;
}

export interface EmbeddingProviderBatchRuntime {
  /** One vector for each chunk, in order. `null` has the chunks go through `embedBatch`. */
  batchEmbed(options: EmbeddingBatchOptions): Promise<number[][] | null>;
  /** Without it, a call has the chunks of one file. */
  sourceWideBatchEmbed?: boolean;
}

export type EmbeddingProviderRuntime = Open<
  Partial<EmbeddingProviderBatchRuntime> & {
    id: string;
    /** What else decides a text's vector. Stored vectors are used only while it stays the same. */
    cacheKeyData?: Record<string, unknown>;
    inlineQueryTimeoutMs?: number;
    inlineBatchTimeoutMs?: number;
  }
>;

export type EmbeddingProviderCreateOptions = Open<{
  config: OpenClawConfig;
  model: string;
  agentDir?: string;
  /** The id that the user named, which may be one of `models.providers`. */
  provider?: string;
  /** A provider is given the key itself, never a reference. */
  remote?: { baseUrl?: string; apiKey?: SecretInput; headers?: Record<string, string> };
  local?: Open<{ modelPath?: string; modelCacheDir?: string }>;
  dimensions?: number;
  inputType?: string;
  queryInputType?: string;
  documentInputType?: string;
}>;

export interface EmbeddingProviderCreateResult<Provider = EmbeddingProvider> {
  provider: Provider | null;
  runtime?: EmbeddingProviderRuntime;
}

export interface EmbeddingProviderFacts {
  id: string;
  defaultModel?: string;
  /** Only a `local` one is ever used without being named. */
  transport?: "local" | "remote";
  authProviderId?: string;
}

export type EmbeddingProviderAdapter<Provider = EmbeddingProvider> = Open<
  EmbeddingProviderFacts & {
    create(options: EmbeddingProviderCreateOptions): Awaitable<EmbeddingProviderCreateResult<Provider>>;
    formatSetupError?(error: unknown): string;
  }
>;

export interface EmbeddingApi {
  /** Its id must be in the manifest's `contracts.embeddingProviders`. */
  registerEmbeddingProvider(adapter: EmbeddingProviderAdapter): void;
  /** @deprecated Use `registerEmbeddingProvider`. */
  registerMemoryEmbeddingProvider(adapter: EmbeddingProviderAdapter<MemoryEmbeddingProvider>): void;
}

/** A provider as the host hands it out: in both shapes, with deadlines and retries, and with its vectors checked. */
export type HostedEmbeddingProvider = Required<Pick<EmbeddingProvider, "close">> &
  EmbeddingProvider &
  Pick<MemoryEmbeddingProvider, "embedQuery">;

export interface EmbeddingHost {
  /** Of a plugin that still waits to be loaded, only the id is known. */
  list(): ReadonlyArray<EmbeddingProviderFacts>;
  /** Takes a plugin's provider by its id, or one of the SDK's own. The id `auto` is the only provider, if that is local. */
  open(
    adapter: string | EmbeddingProviderAdapter,
    options: EmbeddingProviderCreateOptions,
  ): Promise<EmbeddingProviderCreateResult<HostedEmbeddingProvider>>;
}
