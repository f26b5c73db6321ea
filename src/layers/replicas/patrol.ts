import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { messageOf } from "../../domain/text.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";
import { isOutage } from "./fence.js";

/** Replicas tell each other of changes, so their poll is only a net: every 10 s. */
export const NET_LULLS = 5;

/** Hears when there may be work that nobody holds. */
export const onVacancy = (replicas: Replicas["Type"], listener: () => void): void =>
  void replicas.watch(({ type }) => (type === "left" || type === "back") && listener());

/** A defect, such as a damaged record causes, must not end a loop for good. */
export const asProblem = (defect: unknown): Effect.Effect<never, Problem> =>
  Effect.fail({ code: "storage_failed", message: messageOf(defect), fix: "Check the store for damaged records." });

export type PatrolNeeds = Replicas | Reporter | Timekeeper;

/**
 * Runs `look` at each vacancy, on the slow poll, and at each lull while it `isPressing` or has failed. It gives the way to
 * ask for a look now. A fault that lasts is logged once, after `failure`, and an outage is the store's to log.
 */
export const patrol = (
  failure: string,
  look: Effect.Effect<unknown, Problem>,
  isPressing: () => boolean = () => false,
): Effect.Effect<() => void, never, PatrolNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const replicas = yield* Replicas;
    const reporter = yield* Reporter;
    const { lull } = yield* Timekeeper;
    const nudged = Effect.unsafeMakeLatch();
    const nudge = (): void => nudged.unsafeOpen();
    let fault: Problem | undefined;

    const note = (problem?: Problem): void => {
      if (
        problem &&
        problem.message !== fault?.message &&
        !isOutage(problem) &&
        !(problem instanceof HostUnavailable)
      ) {
        reporter.incident({ ...problemOf(problem), level: "error", message: `${failure}: ${problem.message}` });
      }
      fault = problem;
    };
    const rest = Effect.repeat(lull, { times: NET_LULLS - 1, until: () => fault !== undefined || isPressing() });
    const attempt = Effect.match(Effect.catchAllDefect(look, asProblem), { onSuccess: () => note(), onFailure: note });
    const round = Effect.gen(function* () {
      yield* Effect.race(nudged.await, rest);
      nudged.unsafeClose();
      if (replicas.isUp()) yield* attempt;
    });

    onVacancy(replicas, nudge);
    yield* Effect.forkScoped(Effect.interruptible(Effect.forever(round)));
    return nudge;
  });
