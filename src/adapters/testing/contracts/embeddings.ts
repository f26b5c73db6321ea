import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";
import { type Made, readCreated } from "../../../domain/embeddings/provider.js";
import { readVectors } from "../../../domain/embeddings/vectors.js";
import { labelOf } from "../../../domain/registrations/judge.js";
import { registered } from "../../../domain/registrations/registry.js";
import { EMBEDDING_METHODS } from "../../../domain/registrations/rows/embeddings.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { isMissingEmbeddingApiKeyError } from "../../plugin-sdk/lib/embeddings/adapter.js";
import { resolveMemorySearchConfig } from "../../plugin-sdk/lib/embeddings/search-config.js";
import { attempt, CALL_MS, lacksSurroundings, readThrown, tooLate } from "./calls.js";
import { forAll } from "./property.js";
import { type Breach, type Laws, notChecked, type Subject, type Trial } from "./trial.js";

/** Calls may cost money. */
const MAX_RUNS = 8;
const SHRINKS = 20;

/** Of unlike lengths and in no order, so that sorting shows. One text may come twice. */
const TEXTS = [
  "The harbour opens at six, unless there is fog.",
  "zebra",
  "Crème brûlée needs a torch.",
  "明日の会議は十時からです。",
  "# Plan\n\n- buy 12 eggs\n- ring Ada 🙂",
  "A long note. ".repeat(40).trim(),
];

/** Ends a run at its first breach. */
class Broken {
  constructor(readonly breach: Breach) {}
}

const law = (rule: string, but: string): Broken =>
  new Broken({
    code: "contract_embedding_law",
    message: `${rule}, but it gave ${but}.`,
    fix: "Give one vector for each text, in the order of the texts, and all of one length.",
  });

const breachOf = (thrown: unknown): Breach => {
  if (thrown instanceof Broken) return thrown.breach;
  throw thrown;
};

type Call = (method: string, body: (signal: AbortSignal) => unknown) => Promise<unknown>;

const caller =
  (trial: Trial, subject: Subject): Call =>
  async (method, body) => {
    const { owner } = subject.loaded();
    const limitMs = trial.options.timeoutMs ?? CALL_MS;
    const ending = await attempt(trial, limitMs, (signal) => owner.launch(() => body(signal)));
    if (ending.is === "returned") return ending.value;
    if (ending.is === "late") throw new Broken(tooLate(method, limitMs, ending.excuse));
    const { message, location, isCrash } = readThrown(trial, owner, ending.thrown);
    const isExcused =
      !isCrash &&
      (method === "create" || isMissingEmbeddingApiKeyError(ending.thrown) || lacksSurroundings(trial, ending.thrown));
    throw new Broken(
      isExcused
        ? notChecked(`${method} failed: ${message}`, "Give it its key and its endpoint, under memory.search.")
        : { code: "contract_crashed", message: `${method} threw: ${message}`, fix: "Mend the provider.", location },
    );
  };

const distance = (a: number[], b: number[]): number =>
  Math.sqrt(a.reduce((sum, value, index) => sum + (value - (b[index] ?? 0)) ** 2, 0));

/** A model's answers vary a little, so a vector is out of place only if it is far nearer to another text's. */
const isOutOfPlace = (vector: number[], own: number[], all: Iterable<number[]>): boolean =>
  [...all].some((other) => distance(vector, other) < distance(vector, own) / 2);

const lawsOf = ({ embed, embedBatch, runtime, dimensions: declared }: Made, call: Call) => {
  let dimensions = declared;
  const read = (method: string, answer: unknown, count: number): number[][] => {
    const vectors = Either.getOrThrowWith(readVectors(answer, count, dimensions), (but) =>
      law(`${method} must give one sound vector for each text`, but),
    );
    dimensions ??= vectors[0]?.length;
    return vectors;
  };
  const job = { agentId: "main", wait: true, concurrency: 1, pollIntervalMs: 100, timeoutMs: CALL_MS, debug: () => {} };
  const batches: Record<string, (texts: string[], signal: AbortSignal) => unknown> = {
    embedBatch: (texts, signal) => embedBatch(texts, { signal, inputType: "document" }),
    batchEmbed: (texts, signal) =>
      runtime?.batchEmbed?.({ ...job, signal, chunks: texts.map((text) => ({ text })) }) ?? null,
  };
  /** Each text's vector when it is sent alone. */
  const alone = new Map<string, number[]>();

  return async (texts: string[]): Promise<void> => {
    for (const text of texts) {
      if (alone.has(text)) continue;
      read("embed", [await call("embed", (signal) => embed(text, { signal, inputType: "query" }))], 1);
      const answer = await call("embedBatch", (signal) => embedBatch([text], { signal, inputType: "document" }));
      alone.set(text, read("embedBatch", answer, 1).flat());
    }
    for (const [method, send] of Object.entries(batches)) {
      const answer = await call(method, (signal) => send([...texts], signal));
      if (answer === null && method === "batchEmbed") continue;
      const misplaced = read(method, answer, texts.length).findIndex((vector, index) =>
        isOutOfPlace(vector, alone.get(texts[index] ?? "") ?? [], alone.values()),
      );
      if (misplaced >= 0) throw law(`${method} must keep the order`, `another text's vector at index ${misplaced}`);
    }
  };
};

export const embeddingLaws: Laws = (trial) =>
  trial.withHost(async (subject) => {
    const call = caller(trial, subject);
    const { current, roster, foldersOf } = subject.service(HostConfig);
    const search = resolveMemorySearchConfig(current(), roster.defaultId);
    for (const { method, names, args } of EMBEDDING_METHODS.flatMap((each) => registered(subject.registry(), each))) {
      const [adapter] = args;
      const about = labelOf(method, names);
      const options = {
        ...search,
        config: current(),
        agentDir: foldersOf(roster.defaultId).agentDir,
        provider: adapter.id,
        model: search?.model || adapter.defaultModel || "",
        dimensions: search?.outputDimensionality,
      };
      try {
        const made = Either.getOrThrowWith(
          readCreated(await call("create", () => adapter.create(options)), options.model),
          (but) => law("create must give { provider }", but),
        );
        if (!made) throw new Broken(notChecked("create gave no provider.", "Give it the settings that it needs."));
        const hold = lawsOf(made, call);
        let unchecked = false;
        await forAll<string[]>(trial, {
          about,
          inputs: fc.array(fc.constantFrom(...TEXTS), { minLength: 1, maxLength: 12 }),
          examples: [TEXTS, [...TEXTS, ...TEXTS]],
          runs: Math.min(trial.runs, MAX_RUNS),
          shrinks: SHRINKS,
          test: async (texts) => {
            const breach = unchecked ? undefined : await hold(texts).then(() => undefined, breachOf);
            unchecked ||= breach?.level === "warn";
            return breach;
          },
        });
        await call("close", made.close);
      } catch (thrown) {
        trial.report({ ...breachOf(thrown), registration: about });
      }
    }
  });
