import * as fc from "effect/FastCheck";

/** Seeded, so that a failure repeats. Set `SEED` to try other cases. */
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20260906), numRuns: 100 });

export { fc };
