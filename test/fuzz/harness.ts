import { setImmediate as nextTurn } from "node:timers/promises";
import * as fc from "effect/FastCheck";
import { expect, it, onTestFinished, vi } from "vitest";
import { codes } from "../../src/domain/diagnostics/codes.js";

const seed = Number(process.env.CHELA_FUZZ_SEED ?? 20260906);
const runs = Number(process.env.CHELA_FUZZ_RUNS ?? 120);
if (!Number.isInteger(seed) || !(runs >= 1)) throw new Error("CHELA_FUZZ_SEED and CHELA_FUZZ_RUNS must be numbers.");

const builtIns = () => [Object, Object.prototype, Array.prototype, Function.prototype].flatMap(Reflect.ownKeys);

interface Target<Input> {
  readonly inputs: fc.Arbitrary<Input>;
  /** A target whose inputs take longer gets this many times fewer. */
  readonly cost?: number;
  /** Sets up what all inputs share, and gives the check of one. */
  readonly start: () => Check<Input> | Promise<Check<Input>>;
}

type Check<Input> = (input: Input) => unknown;

/** One test. A failure shows the seed and the smallest input that still fails. No input may alter a built-in. */
export const fuzz = <Input>(name: string, { inputs, cost = 1, start }: Target<Input>) => {
  const numRuns = Math.ceil(runs / cost);
  it(`${name} (${numRuns} inputs, seed ${seed})`, { timeout: 60_000 + runs * 50 }, async () => {
    const check = await start();
    const { length } = builtIns();
    // The json5 library warns of each line separator in a string.
    onTestFinished(vi.spyOn(console, "warn").mockReturnValue().mockRestore);
    let hasHung = false;
    const property = fc.asyncProperty(inputs, async (input) => {
      // An input that hangs is reported as it is, since each step of shrinking would wait as long.
      if (hasHung) return;
      await new Promise((resolve, reject) => {
        const timer = setTimeout(() => {
          hasHung = true;
          reject(new Error("The input got no answer."));
        }, 20_000);
        (async () => check(input))()
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      });
      expect(builtIns()).toHaveLength(length);
      // The runner gives up on a worker that does not answer.
      await nextTurn();
    });
    await fc.assert(property, { seed, numRuns, errorWithCause: true });
  });
};

/** A refusal has a code from the table, a message and a fix. */
export const expectProblem = ({ code, message, fix }: any) => {
  expect(Object.hasOwn(codes, code), `the code ${code}`).toBe(true);
  expect([typeof message, typeof fix]).toEqual(["string", "string"]);
  expect(message).not.toMatch(/call stack|Cannot read prop|is not a function|\(undefined\)/);
};

/** No `__proto__` key has become the prototype of anything in `value`. */
export const expectPlain = (value: unknown) => {
  if (typeof value !== "object" || value === null) return;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) expect.fail("A prototype was set.");
  Object.values(value).forEach(expectPlain);
};
