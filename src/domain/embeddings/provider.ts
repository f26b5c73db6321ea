/** One way to call a provider of either shape. */
import * as Either from "effect/Either";
import type {
  EmbeddingInput,
  EmbeddingProvider,
  EmbeddingProviderCallOptions,
  EmbeddingProviderRuntime,
  MemoryEmbeddingProvider,
} from "../contract/embeddings.js";
import { isRecord, isText } from "../data.js";

export interface Made {
  readonly model: string;
  readonly dimensions: number | undefined;
  readonly maxInputTokens: number | undefined;
  readonly runtime: EmbeddingProviderRuntime | undefined;
  readonly embed: (input: EmbeddingInput, options: EmbeddingProviderCallOptions) => unknown;
  readonly embedBatch: (inputs: ReadonlyArray<EmbeddingInput>, options: EmbeddingProviderCallOptions) => unknown;
  readonly close: () => unknown;
}

export const asCount = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) && Number(value) > 0 ? Number(value) : undefined;

const textOf = (input: EmbeddingInput): string => (typeof input === "string" ? input : input.text);

/** Reads what `create` gave. Nothing is a provider that declined, and what is wrong completes "it gave …". */
export const readCreated = (created: unknown, model: string): Either.Either<Made | undefined, string> => {
  if (!isRecord(created) || created.provider === undefined) return Either.left("no { provider }");
  if (created.provider === null) return Either.right(undefined);
  const { embed, embedQuery, embedBatch } = Object(created.provider);
  if (typeof embedBatch !== "function" || typeof (embed ?? embedQuery) !== "function")
    return Either.left("a provider that lacks embed or embedBatch");
  const provider = created.provider as EmbeddingProvider;
  const older = created.provider as MemoryEmbeddingProvider;
  return Either.right({
    model: isText(provider.model) ? provider.model : model,
    dimensions: asCount(provider.dimensions),
    maxInputTokens: asCount(provider.maxInputTokens),
    runtime: isRecord(created.runtime) ? (created.runtime as EmbeddingProviderRuntime) : undefined,
    embed: (input, options) => (embed ? provider.embed(input, options) : older.embedQuery(textOf(input), options)),
    embedBatch: (inputs, options) => provider.embedBatch(embed ? [...inputs] : inputs.map(textOf), options),
    close: () => provider.close?.(),
  });
};

const PASSING =
  /rate.?limit|too many requests|overloaded|fetch failed|socket hang up|ECONNRESET|[( ](429|50[0234])[): ]/i;

/** Whether another try may help, by a failure's HTTP status, or else by its words. */
export const isPassing = (thrown: unknown, message: string): boolean => {
  const status = asCount(Object(thrown).status);
  return status ? status === 408 || status === 429 || status >= 500 : PASSING.test(`${message} `);
};
