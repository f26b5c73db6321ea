import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type {
  EmbeddingBatchOptions,
  EmbeddingInput,
  EmbeddingProviderAdapter,
  EmbeddingProviderCallOptions,
  EmbeddingProviderCreateOptions,
} from "../../domain/contract/embeddings.js";
import { sameData } from "../../domain/data.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { asCount, isPassing, type Made, readCreated } from "../../domain/embeddings/provider.js";
import { readVectors } from "../../domain/embeddings/vectors.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { ProviderFault } from "../../domain/plugins/provider-fault.js";
import { application } from "../../domain/tools/application.js";
import type { Providers } from "../../services/plugins/providers.js";

export interface Source {
  readonly owner: Owner;
  readonly adapter: EmbeddingProviderAdapter<unknown>;
}

interface Parts {
  readonly providers: Providers["Type"];
  readonly options: EmbeddingProviderCreateOptions;
  /** The adapter that is in force now. */
  readonly find: Effect.Effect<Source, Problem>;
}

interface Instance {
  readonly source: Source;
  readonly made: Made;
}

const DEADLINES = { remote: { query: 60_000, batch: 120_000 }, local: { query: 300_000, batch: 600_000 } };
const RETRY_DELAYS_MS = [500, 1_000];
const MAX_RETRY_DELAY_MS = 8_000;
const CLOSE_MS = 5_000;

const deadlinesOf = ({ adapter }: Source) => DEADLINES[adapter.transport === "local" ? "local" : "remote"];

export const notAvailable = (id: string, why: string): Problem => ({
  code: "embedding_provider_missing",
  message: `The embedding provider "${id}" ${why}.`,
  fix: "Enable and set up its plugin, or name another in memory.search.provider.",
});

const invalid =
  ({ adapter }: Source) =>
  (what: string): Problem => ({
    code: "embedding_invalid",
    message: `The embedding provider "${adapter.id}" gave ${what}.`,
    fix: "Mend the provider, or choose another.",
  });

/** A failure that may pass gets two more tries, after the wait that the service asks for if that is short. */
const call = (
  parts: Parts,
  source: Source,
  timeoutMs: number,
  body: (signal: AbortSignal) => unknown,
  [delay, ...later] = RETRY_DELAYS_MS,
): Effect.Effect<unknown, Problem> =>
  parts.providers.call(source.owner, { what: `The embedding provider "${source.adapter.id}"`, timeoutMs }, body).pipe(
    Effect.catchAll((fault): Effect.Effect<unknown, Problem> => {
      if (!(fault instanceof ProviderFault)) return Effect.fail(fault);
      const { thrown, message } = fault;
      if (delay !== undefined && isPassing(thrown, message)) {
        const wait = Math.min(Math.max(delay, asCount(Object(thrown).retryAfterMs) ?? 0), MAX_RETRY_DELAY_MS);
        return Effect.delay(call(parts, source, timeoutMs, body, later), wait);
      }
      if (Object(thrown).code === "model_key_missing")
        return Effect.fail({ code: "embedding_key_missing", message, fix: "Or set memory.search.remote.apiKey." });
      const fix = source.owner === application ? "Check the endpoint, and memory.search in the config." : fault.fix;
      return Effect.fail({ ...problemOf(fault), message: message.replace(/[^.!?]$/, "$&."), fix });
    }),
  );

/** Nothing if the provider declines. */
export const create = (parts: Parts, source: Source): Effect.Effect<Made | undefined, Problem> => {
  const { adapter } = source;
  const make = async (): Promise<unknown> => {
    try {
      return await adapter.create(parts.options);
    } catch (error) {
      throw adapter.formatSetupError ? new Error(adapter.formatSetupError(error)) : error;
    }
  };
  return Effect.flatMap(call(parts, source, deadlinesOf(source).batch, make, []), (created) =>
    Either.mapLeft(readCreated(created, parts.options.model), invalid(source)),
  );
};

/** The provider's plugin may have ended, so this does not go through `Providers`. */
const close = ({ source, made }: Instance): Effect.Effect<void> =>
  Effect.tryPromise(async () => source.owner.enter(made.close)).pipe(
    Effect.interruptible,
    Effect.timeout(CLOSE_MS),
    Effect.ignore,
  );

/** A created provider. It is created again after a reload of its plugin, and all its vectors have one length. */
export class Embedder {
  private dimensions: number | undefined;

  constructor(
    private readonly parts: Parts,
    private instance: Instance,
    private readonly renewing: Effect.Semaphore,
  ) {
    this.dimensions = instance.made.dimensions;
  }

  embed(input: EmbeddingInput, options: EmbeddingProviderCallOptions): Effect.Effect<number[], Problem> {
    return Effect.gen(this, function* () {
      const { source, made } = yield* this.current();
      const timeoutMs = asCount(made.runtime?.inlineQueryTimeoutMs) ?? deadlinesOf(source).query;
      const answer = yield* call(this.parts, source, timeoutMs, (signal) => made.embed(input, { ...options, signal }));
      return (yield* this.check([answer], 1)).flat();
    });
  }

  embedBatch(inputs: EmbeddingInput[], options: EmbeddingProviderCallOptions): Effect.Effect<number[][], Problem> {
    return Effect.gen(this, function* () {
      if (inputs.length === 0) return [];
      const { source, made } = yield* this.current();
      const timeoutMs = asCount(made.runtime?.inlineBatchTimeoutMs) ?? deadlinesOf(source).batch;
      const embed = (signal: AbortSignal) => made.embedBatch(inputs, { ...options, signal });
      return yield* this.check(yield* call(this.parts, source, timeoutMs, embed), inputs.length);
    });
  }

  /** A job is never sent twice, since the first may still be running, and paid for. */
  batchEmbed(job: EmbeddingBatchOptions): Effect.Effect<number[][] | null, Problem> {
    return Effect.gen(this, function* () {
      const { source, made } = yield* this.current();
      const count = job.chunks.length;
      const timeoutMs = (asCount(job.timeoutMs) ?? 0) + deadlinesOf(source).batch;
      const submit = (signal: AbortSignal) => made.runtime?.batchEmbed?.({ ...job, signal }) ?? null;
      const answer = yield* call(this.parts, source, timeoutMs, submit, []);
      return answer === null ? null : yield* this.check(answer, count);
    });
  }

  close(): Effect.Effect<void> {
    return close(this.instance);
  }

  private check(answer: unknown, count: number): Either.Either<number[][], Problem> {
    const read = Either.mapLeft(readVectors(answer, count, this.dimensions), invalid(this.instance.source));
    this.dimensions ??= Either.getOrUndefined(read)?.[0]?.length;
    return read;
  }

  private current(): Effect.Effect<Instance, Problem> {
    const renew = Effect.gen(this, function* () {
      const source = yield* this.parts.find;
      const old = this.instance;
      if (source.owner.generation === old.source.owner.generation) return old;
      const made = yield* create(this.parts, source);
      if (!made) return yield* Effect.fail(notAvailable(source.adapter.id, "is no longer set up"));
      if (made.model !== old.made.model || !sameData(made.runtime?.cacheKeyData, old.made.runtime?.cacheKeyData)) {
        yield* close({ source, made });
        const message = `The embedding provider "${source.adapter.id}" was reloaded with another model.`;
        return yield* Effect.fail<Problem>({ code: "embedding_provider_changed", message, fix: "Create it again." });
      }
      this.instance = { source, made };
      yield* close(old);
      return this.instance;
    });
    return this.renewing.withPermits(1)(renew);
  }
}
