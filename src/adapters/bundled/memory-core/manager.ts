import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import { type Excerpt, type ExcerptRequest, readExcerpt } from "./excerpt.js";
import type { Roots } from "./files.js";
import { type Chunk, Notes } from "./notes.js";
import { type Hit, rank } from "./ranking.js";
import { Semantic, type Setting } from "./semantic.js";
import { dropVectors } from "./vector-store.js";

export const MAX_QUERY_CHARS = 4_096;
/** How long a search waits for notes to be embedded. The work goes on after that. */
const PATIENCE_MS = 20_000;

interface SearchOptions {
  maxResults?: number;
  minScore?: number;
  lexicalOnly?: boolean;
  sources?: string[];
  signal?: AbortSignal;
}

export interface Answer {
  results: Hit[];
  provider: string;
  model?: string;
  mode: "hybrid" | "fts-only";
  fallback?: { from: string; reason: string };
  warning?: string;
}

/** Waits for `work`, but no longer than `ms`. A failure after that goes to `onLate`. */
const within = (ms: number, work: Promise<unknown>, onLate: (error: unknown) => void): Promise<unknown> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(void work.catch(onLate)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });

/** One agent's memory under one config. Its public methods are those of OpenClaw's search manager, and `find`. */
export class Manager {
  private readonly notes: Notes;
  private readonly opened = new Map<string, Promise<Semantic | undefined>>();
  /** What the last use of a provider came to. */
  private last: { semantic?: Semantic; failure?: string } = {};

  constructor(
    readonly setting: Setting,
    private readonly roots: Roots,
  ) {
    this.notes = new Notes(roots, setting.search.chunking);
  }

  /** Searches the notes as they are now. If embedding fails, it answers from their words alone, and says so. */
  async find(query: string, options: SearchOptions = {}): Promise<Answer> {
    if (query.length > MAX_QUERY_CHARS) throw new Error(`The query is over ${MAX_QUERY_CHARS} characters. Shorten it.`);
    const { provider: requested, query: usual } = this.setting.search;
    const { maxResults = usual.maxResults, minScore = usual.minScore, signal } = options;
    const limits = { maxResults, minScore, keepsMatches: options.minScore === undefined, hybrid: usual.hybrid };
    const chunks = await this.notes.refresh();
    const earlier = this.last.failure;
    const needsVectors = !options.lexicalOnly && chunks.length > 0 && query.trim() !== "";
    const {
      value: nearness,
      semantic,
      failure,
    } = needsVectors ? await this.withProvider((each) => this.nearness(each, chunks, query, signal), signal) : {};
    if (failure && failure !== earlier) this.warn(failure);
    const waiting = semantic?.missing(chunks).length;
    const { issues } = this.notes;
    const warning = [
      failure &&
        `${semantic ? "The fallback provider was used" : "Only words were matched"}, since embedding failed: ${failure}`,
      waiting && `${waiting} chunks are still being embedded, and were matched by their words alone.`,
      issues.length > 0 &&
        `Not all was searched: ${issues[0]}${issues.length > 1 ? ' See "chela memory status".' : ""}`,
    ]
      .filter(Boolean)
      .join(" ");
    return {
      results: rank(chunks, query, limits, nearness),
      provider: semantic?.provider.id ?? "none",
      ...(semantic && { model: semantic.provider.model }),
      mode: semantic ? "hybrid" : "fts-only",
      ...(failure && { fallback: { from: requested, reason: failure } }),
      ...(warning && { warning }),
    };
  }

  async search(query: string, options: SearchOptions = {}): Promise<Hit[]> {
    return options.sources?.includes("memory") === false ? [] : (await this.find(query, options)).results;
  }

  readFile(request: ExcerptRequest): Promise<Excerpt> {
    return readExcerpt(this.roots, request);
  }

  /** Embeds all that has changed, however long that takes. `force` first drops the agent's vectors, of every model. */
  async sync({ force = false } = {}): Promise<{ embedded: number }> {
    const chunks = await this.notes.refresh();
    if (force) {
      // Nothing is dropped that could not be made again.
      const { semantic, failure } = await this.withProvider((each) => each.embedQuery("ping"));
      if (failure && !semantic) throw new Error(failure);
      await dropVectors(this.setting.api, this.setting.agentId);
    }
    const { value: embedded = 0, semantic, failure } = await this.withProvider((each) => each.fill(chunks));
    if (failure && !semantic) throw new Error(failure);
    return { embedded };
  }

  /** Brings `status` up to date, and embeds nothing. */
  async inspect(): Promise<void> {
    await this.notes.refresh();
    await this.withProvider((semantic) => semantic.load());
  }

  /** As of the last search, sync or inspection. */
  status() {
    const { files, chunks, issues } = this.notes;
    const { provider: requestedProvider, extraPaths, sources } = this.setting.search;
    const { semantic, failure } = this.last;
    const pending = semantic?.missing(chunks).length ?? 0;
    return {
      backend: "builtin",
      provider: semantic?.provider.id ?? "none",
      model: semantic?.provider.model,
      ...{ requestedProvider, files, chunks: chunks.length, dirty: pending > 0, lastSyncError: failure },
      ...{ workspaceDir: this.roots.workspaceDir, extraPaths, sources },
      sourceCounts: [{ source: "memory", files, chunks: chunks.length, issues }],
      fts: { enabled: true, available: true },
      vector: { enabled: semantic !== undefined, dims: semantic?.dimensions },
      custom: { searchMode: semantic ? "hybrid" : "fts-only", pending },
    };
  }

  async probeEmbeddingAvailability(): Promise<{ ok: boolean; error?: string }> {
    const { semantic, failure } = await this.withProvider((each) => each.embedQuery("ping"));
    return semantic ? { ok: true } : { ok: false, error: failure ?? "No embedding provider is configured." };
  }

  async probeVectorAvailability(): Promise<boolean> {
    return (await this.probeEmbeddingAvailability()).ok;
  }

  /** It opens again if it is used again. */
  async close(): Promise<void> {
    await Promise.all([...this.opened].map(([id, opening]) => this.drop(id, opening)));
  }

  private async nearness(semantic: Semantic, chunks: Chunk[], query: string, signal?: AbortSignal) {
    // The query goes first, so that a provider that is down is sent no notes.
    const vector = await semantic.embedQuery(query, signal);
    const waited = Date.now() - (semantic.busySince ?? Date.now());
    if (waited < PATIENCE_MS)
      await within(PATIENCE_MS - waited, semantic.fill(chunks), (error) => this.warn(formatErrorMessage(error)));
    return semantic.nearnessTo(vector);
  }

  /** Tries the provider, and then the fallback. One that fails is made anew for its next use, with its key as it is then. */
  private async withProvider<T>(
    use: (semantic: Semantic) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<{ value?: T; semantic?: Semantic; failure?: string }> {
    const { provider, fallback } = this.setting.search;
    let failure: string | undefined;
    for (const id of new Set([provider, fallback])) {
      if (id === "none") break;
      const opening = this.opened.get(id) ?? Semantic.open(this.setting, id);
      this.opened.set(id, opening);
      let semantic: Semantic | undefined;
      try {
        semantic = await opening;
        if (!semantic) {
          await this.drop(id, opening);
          break;
        }
        const value = await use(semantic);
        this.last = { semantic, failure };
        return { value, semantic, failure };
      } catch (error) {
        signal?.throwIfAborted();
        failure ??= formatErrorMessage(error);
        // One query's failure must not cut short the notes that are being embedded for another, and paid for.
        if (semantic?.busySince === undefined) await this.drop(id, opening);
      }
    }
    this.last = { failure };
    return { failure };
  }

  private warn(failure: string): void {
    this.setting.api.logger.warn(`The notes of ${this.setting.agentId} are not embedded: ${failure}`);
  }

  /** Another search may have opened the provider anew by now, and that one stays. */
  private async drop(id: string, opening: Promise<Semantic | undefined>): Promise<void> {
    if (this.opened.get(id) !== opening) return;
    this.opened.delete(id);
    await opening.then((semantic) => semantic?.close()).catch(() => {});
  }
}
