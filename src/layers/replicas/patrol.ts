import type * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";
import { isOutage } from "./fence.js";
import { LastingFaults, storeFaultIn } from "./lasting-faults.js";
import { makeLookout, NET_LULLS, type Wait } from "./lookout.js";

export type PatrolNeeds = Replicas | Reporter | Timekeeper;

/**
 * Runs `sweep` at each vacancy, on the slow poll, and at each lull while it `isPressing` or has failed. It gives the way to
 * ask for a sweep now. A fault that lasts is logged once, after `failure`, and an outage is the store's to log.
 */
export const patrol = (
  failure: string,
  sweep: Effect.Effect<unknown, Problem>,
  isPressing: () => boolean = () => false,
): Effect.Effect<() => void, never, PatrolNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const faults = new LastingFaults(yield* Reporter, failure);
    const { lull } = yield* Timekeeper;
    const { nudge, keep } = yield* makeLookout;
    const rest = Effect.repeat(lull, { times: NET_LULLS - 1, until: () => isPressing() });

    const look = Effect.map(sweep, (): Wait => {
      faults.clear();
      return rest;
    });
    const afterFault = (cause: Cause.Cause<Problem>): Wait => {
      const problem = storeFaultIn(cause);
      if (!isOutage(problem)) faults.note(problem);
      return lull;
    };

    yield* Effect.forkScoped(keep({ look, afterFault, firstWait: rest }));
    return nudge;
  });
