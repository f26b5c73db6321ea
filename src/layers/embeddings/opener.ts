import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { EmbeddingProviderAdapter, HostedEmbeddingProvider } from "../../domain/contract/embeddings.js";
import { isText, lowered } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { EMBEDDING_METHODS } from "../../domain/registrations/rows/embeddings.js";
import { application } from "../../domain/tools/application.js";
import type { HostConfig } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import type { Embeddings } from "../../services/memory/embeddings.js";
import { Providers } from "../../services/plugins/providers.js";
import type { Secrets } from "../../services/ports/secrets.js";
import { create, Embedder, notAvailable, type Source } from "./embedder.js";
import { makeRemoteResolver } from "./remote.js";

export type OpenerNeeds = HostConfig | Providers | Reporter | RunningHost | Secrets;

/** Finds a provider, creates it, and gives it the face that plugins call. */
export const makeOpener: Effect.Effect<Embeddings["Type"]["open"], never, OpenerNeeds | Scope.Scope> = Effect.gen(
  function* () {
    const providers = yield* Providers;
    const { run } = yield* RunningHost;
    const resolveRemote = yield* makeRemoteResolver;
    const opened = new Set<Embedder>();
    yield* Effect.addFinalizer(() =>
      Effect.forEach(opened, (embedder) => embedder.close(), { concurrency: "unbounded" }),
    );

    const registered = (id?: string): Effect.Effect<Source[], Problem> =>
      Effect.map(
        Effect.forEach(EMBEDDING_METHODS, (method) => providers.find(method, id)),
        (found) => found.flat().map(({ owner, args: [adapter] }) => ({ owner, adapter })),
      );

    const find = (adapter: string | EmbeddingProviderAdapter): Effect.Effect<Source, Problem> =>
      typeof adapter === "string"
        ? Effect.flatMap(registered(adapter), ([first]) =>
            first ? Effect.succeed(first) : Effect.fail(notAvailable(adapter, "is not registered by any plugin")),
          )
        : Effect.succeed({ owner: application, adapter });

    /** Text goes to a remote service only if the user has named it. */
    const soleLocal = Effect.map(registered(), (all) =>
      new Set(all.map(({ adapter }) => lowered(adapter.id))).size === 1 && all[0]?.adapter.transport === "local"
        ? all[0].adapter.id
        : undefined,
    );

    return (wanted, given) =>
      Effect.gen(function* () {
        const adapter = wanted === "auto" ? yield* soleLocal : wanted;
        if (!adapter) return { provider: null };
        const source = yield* find(adapter);
        const id = source.adapter.id.trim();
        const dimensions = given.dimensions ?? given.outputDimensionality;
        const options = {
          ...given,
          provider: wanted === "auto" ? id : (given.provider ?? id),
          model: [given.model, source.adapter.defaultModel].find(isText) ?? "",
          remote: yield* resolveRemote(given.remote),
          ...(dimensions && { dimensions, outputDimensionality: dimensions }),
        };
        const parts = { providers, options, find: find(adapter) };
        const made = yield* create(parts, source);
        if (!made) return { provider: null };

        const embedder = new Embedder(parts, { source, made }, yield* Effect.makeSemaphore(1));
        opened.add(embedder);
        const provider: HostedEmbeddingProvider = {
          id,
          model: made.model,
          dimensions: made.dimensions,
          maxInputTokens: made.maxInputTokens,
          embed: (input, call = {}) => run(embedder.embed(input, call), call.signal),
          embedQuery: (text, call) => provider.embed(text, { inputType: "query", ...call }),
          embedBatch: (inputs, call = {}) => run(embedder.embedBatch(inputs, call), call.signal),
          close: async () => (opened.delete(embedder) ? run(embedder.close()) : undefined),
        };
        return {
          provider,
          runtime: made.runtime && {
            ...made.runtime,
            sourceWideBatchEmbed: made.runtime.sourceWideBatchEmbed === true,
            batchEmbed: made.runtime.batchEmbed && ((job) => run(embedder.batchEmbed(job), job.signal)),
          },
        };
      });
  },
);
