import * as fc from "effect/FastCheck";
import type { Breach, Trial } from "./trial.js";

interface Property<Input> {
  /** The registration that it is about. */
  readonly about?: string;
  readonly inputs: fc.Arbitrary<Input>;
  /** Tried first, and counted as runs. */
  readonly examples?: ReadonlyArray<Input>;
  readonly runs?: number;
  /** How many more inputs may be tried in search of a smaller one. */
  readonly shrinks?: number;
  readonly show?: (input: Input) => string;
  /** It must leave `input` as it is. Warnings do not end the search. */
  readonly test: (input: Input) => Promise<Breach | ReadonlyArray<Breach> | undefined>;
}

const SHRINKS = 500;
const MAX_WARNINGS = 3;
/** What shrinking may spend on calls that hang. It is counted and not timed, so that a seed repeats. */
const HANGING_MS = 3_000;

const asJson = (input: unknown): string => JSON.stringify(input);

/** Reports the errors of the smallest input that is found to break a law. It tells whether the laws held. */
export const forAll = async <Input>(trial: Trial, property: Property<Input>): Promise<boolean> => {
  const { about, inputs, examples = [], runs = trial.runs, show = asJson, test } = property;
  const { seed } = trial;
  const report = (breach: Breach, input: Input): void =>
    trial.report({ registration: about, ...breach, seed, counterexample: show(input) });
  const warned = new Set<string>();
  let shrinks = property.shrinks ?? SHRINKS;
  let hangs = Math.floor(HANGING_MS / (trial.options.timeoutMs ?? Infinity));
  let smallest: { readonly input: Input; readonly errors: ReadonlyArray<Breach> } | undefined;
  let isOver = false;
  let mishap: unknown;

  const holds = async (input: Input): Promise<boolean> => {
    if (isOver || (smallest && (shrinks-- <= 0 || hangs < 0))) return true;
    const breaches = [(await test(input)) ?? []].flat();
    const errors = breaches.filter(({ level }) => level !== "warn");
    for (const warning of breaches.filter(({ level }) => level === "warn")) {
      const kind = JSON.stringify([warning.code, warning.fix, warning.location]);
      if (!warned.has(kind) && warned.size < MAX_WARNINGS) report(warning, input);
      warned.add(kind);
    }
    const hung = breaches.some(({ code }) => code === "contract_timeout");
    if (hung) hangs--;
    // Each further run might wait as long.
    if (hung && hangs < 0 && errors.length === 0) isOver = true;
    // A smaller input that breaks another law is another story.
    if (errors.length === 0 || (smallest && smallest.errors[0]?.code !== errors[0]?.code)) return true;
    smallest = { input, errors };
    return false;
  };
  const guarded = (input: Input): Promise<boolean> =>
    holds(input).catch((thrown) => {
      [isOver, mishap] = [true, thrown];
      return true;
    });

  const given = examples.map((example): [Input] => [example]);
  await fc.check(fc.asyncProperty(inputs, guarded), { seed, numRuns: Math.max(runs, given.length), examples: given });
  for (const error of smallest?.errors ?? []) report(error, smallest?.input as Input);
  if (mishap) throw mishap;
  return !smallest;
};
