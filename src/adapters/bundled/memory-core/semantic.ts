import {
  type EmbeddingProviderRuntime,
  getEmbeddingProvider,
  type HostedEmbeddingProvider,
} from "openclaw/plugin-sdk/embedding-providers";
import {
  type ResolvedMemorySearchConfig,
  runTasksWithConcurrency,
} from "openclaw/plugin-sdk/memory-core-host-engine-foundation";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { batchesOf, LIMITS } from "./batches.js";
import { startOf } from "./chunks.js";
import { type Chunk, hashOf } from "./notes.js";
import { toUnit, VectorStore } from "./vector-store.js";

export interface Setting {
  readonly api: OpenClawPluginApi;
  readonly cfg: OpenClawConfig;
  readonly agentId: string;
  readonly search: ResolvedMemorySearchConfig;
}

/** Fewer than a token's usual bytes, so that a text that is cut to a provider's limit stays within it. */
const SAFE_BYTES_PER_TOKEN = 3;

const inParallel = async <T>(items: T[], limit: number, run: (item: T) => Promise<void>): Promise<void> => {
  const tasks = items.map((item) => () => run(item));
  const { hasError, firstError } = await runTasksWithConcurrency({ tasks, limit, errorMode: "stop" });
  if (hasError) throw firstError;
};

const dot = (a: Float32Array, b: Float32Array): number => {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] as number) * (b[index] as number);
  return sum;
};

/** One provider, and the vectors that it has made for one agent. The host checks each answer's count and shape. */
export class Semantic {
  private readonly store: VectorStore;
  private readonly closed = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  /** When the work that is under way began. */
  busySince: number | undefined;

  private constructor(
    private readonly setting: Setting,
    readonly provider: HostedEmbeddingProvider,
    private readonly runtime: EmbeddingProviderRuntime | undefined,
    identity: unknown,
  ) {
    const space = hashOf(JSON.stringify([provider.id, provider.model, runtime?.cacheKeyData, identity]));
    this.store = new VectorStore(setting.api, setting.agentId, space);
  }

  /** Nothing if no provider is named, and none may be assumed. A fallback gets none of the first one's settings. */
  static async open(setting: Setting, id: string): Promise<Semantic | undefined> {
    const { api, cfg: config, agentId, search } = setting;
    const adapter = getEmbeddingProvider(id, config);
    const fix = "Enable and set up its plugin, or correct memory.search.provider.";
    if (!adapter) throw new Error(`No plugin offers the embedding provider "${id}". ${fix}`);
    const {
      model,
      remote,
      local,
      outputDimensionality: dimensions,
      inputType,
      queryInputType,
      documentInputType,
    } = search;
    const own = id === search.provider && {
      model,
      remote,
      local,
      dimensions,
      inputType,
      queryInputType,
      documentInputType,
    };
    const { provider, runtime } = await adapter.create({
      config,
      agentDir: api.runtime.agent.resolveAgentDir(config, agentId),
      provider: id === "auto" ? undefined : id,
      model: "",
      ...own,
    });
    if (!provider && id !== "auto") throw new Error(`The embedding provider "${id}" is not set up. ${fix}`);
    const identity = own ? [dimensions, remote.baseUrl, local.modelPath, documentInputType ?? inputType] : [];
    return provider
      ? new Semantic(
          setting,
          provider,
          runtime,
          identity.map((part) => part ?? null),
        )
      : undefined;
  }

  get dimensions(): number | undefined {
    return this.store.dimensions;
  }

  /** Each text once. */
  missing(chunks: ReadonlyArray<Chunk>): Chunk[] {
    const seen = new Set<string>();
    return chunks.filter(({ hash }) => !this.store.get(hash) && !seen.has(hash) && seen.add(hash));
  }

  /** Reads what is stored, and embeds nothing. */
  load(): Promise<void> {
    return this.inTurn(() => this.store.refresh());
  }

  /** Embeds what has no vector yet, and says how many chunks that was. Each batch is stored as it comes. */
  fill(chunks: ReadonlyArray<Chunk>): Promise<number> {
    return this.inTurn(async () => {
      await this.store.refresh();
      const missing = this.missing(chunks);
      if (missing.length === 0) return 0;
      await this.embedInline(await this.embedInJobs(missing));
      await this.store.tidy(new Set(chunks.map(({ hash }) => hash)));
      return missing.length;
    });
  }

  async embedQuery(query: string, signal?: AbortSignal): Promise<Float32Array> {
    return toUnit(await this.provider.embed(this.clip(query), { inputType: "query", signal }));
  }

  nearnessTo(query: Float32Array): (chunk: Chunk) => number | undefined {
    this.store.check(query.length);
    return ({ hash }) => {
      const vector = this.store.get(hash);
      return vector && dot(query, vector);
    };
  }

  close(): Promise<void> {
    this.closed.abort();
    return this.provider.close() as Promise<void>;
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(async () => {
      this.busySince = Date.now();
      try {
        return await work();
      } finally {
        this.busySince = undefined;
      }
    });
    this.queue = done.catch(() => {});
    return done;
  }

  private clip(text: string): string {
    const { maxInputTokens } = this.provider;
    return maxInputTokens ? startOf(text, maxInputTokens * SAFE_BYTES_PER_TOKEN) : text;
  }

  private keep(chunks: Chunk[], vectors: number[][]): Promise<void> {
    return this.store.add(new Map(chunks.map(({ hash }, index) => [hash, toUnit(vectors[index] ?? [])])));
  }

  /** Through the provider's batch API, if that is turned on. It gives the chunks that are left. */
  private async embedInJobs(missing: Chunk[]): Promise<Chunk[]> {
    const { api, agentId, search } = this.setting;
    const { enabled, timeoutMinutes, ...pace } = search.remote.batch;
    const { batchEmbed, sourceWideBatchEmbed } = this.runtime ?? {};
    if (!enabled || !batchEmbed) return missing;
    const jobs = batchesOf(missing, sourceWideBatchEmbed ? LIMITS.sourceWide : LIMITS.perFile);
    await inParallel(jobs, pace.concurrency, async (job) => {
      const vectors = await batchEmbed({
        ...pace,
        agentId,
        chunks: job.map(({ text }) => ({ text: this.clip(text) })),
        timeoutMs: timeoutMinutes * 60_000,
        debug: (message, data) => api.logger.debug?.(message, data),
        signal: this.closed.signal,
      });
      if (vectors) await this.keep(job, vectors);
    });
    return this.missing(missing);
  }

  private embedInline(missing: Chunk[]): Promise<void> {
    const options = { inputType: "document", signal: this.closed.signal } as const;
    return inParallel(
      batchesOf(missing, LIMITS.inline),
      this.setting.search.remote.nonBatchConcurrency,
      async (batch) => {
        const texts = batch.map(({ text }) => this.clip(text));
        await this.keep(batch, await this.provider.embedBatch(texts, options));
      },
    );
  }
}
