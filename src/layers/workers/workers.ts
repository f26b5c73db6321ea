import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import type * as Scope from "effect/Scope";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { Topic } from "../../domain/replicas/topic.js";
import { Activity } from "../../services/host/activity.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";
import { Workers } from "../../services/workers/workers.js";
import { isOutage } from "../replicas/fence.js";
import { asProblem, onVacancy } from "../replicas/patrol.js";
import type { LeaseNeeds, Leases } from "./leases.js";
import { PENDING, WORKERS } from "./spaces.js";

/** About a minute, in which another host may have stored a worker. Unlike a sleep, it lets the process end. */
const IDLE_LULLS = 30;

/** A worker's time has changed. */
const CHANGED: Topic<null> = "workers.changed";

/** The reconciler's loop. All the rest is loaded when there is a worker to attend to, or a caller. */
export const workersLayer: Layer.Layer<Workers, never, Exclude<LeaseNeeds, Scope.Scope> | Replicas | Timekeeper> =
  Layer.scoped(
    Workers,
    Effect.gen(function* () {
      const activity = yield* Activity;
      const replicas = yield* Replicas;
      const reporter = yield* Reporter;
      const storage = yield* Storage;
      const { lull, breath } = yield* Timekeeper;
      const scope = yield* Effect.scope;
      const runtime = yield* Effect.runtime<LeaseNeeds>();
      const nudged = Effect.unsafeMakeLatch();
      let isStarted = false;
      let isFirst = true;
      let lastFault: string | undefined;

      const lookNow = (): void => nudged.unsafeOpen();
      const nudge = (): void => {
        lookNow();
        replicas.tell(CHANGED, null);
      };
      replicas.hear(CHANGED, lookNow);
      onVacancy(replicas, lookNow);

      // On a fiber of its own, or every round would count as part of the first caller's admitted call.
      let loading: Promise<Leases> | undefined;
      const leases = Effect.promise(() => {
        loading ??= import("./leases.js").then(({ makeLeases }) =>
          Runtime.runPromise(runtime)(makeLeases({ nudge, isStarted: () => isStarted })),
        );
        return loading;
      });

      const idle = Effect.repeatN(lull, IDLE_LULLS - 1);

      /** Gives the wait before the next look. */
      const look = Effect.gen(function* () {
        if (activity.refusal() || !replicas.isUp()) return lull;
        const isIdle = (yield* storage.list(WORKERS, { ...PENDING, limit: 1 })).length === 0;
        const wait = isIdle ? idle : Effect.sleep(yield* (yield* leases).look(isFirst));
        isFirst = false;
        lastFault = undefined;
        return wait;
      });

      /** A fault that lasts, such as a locked store, is met at every look, and logged once. */
      const noted = (problem: Problem): Effect.Effect<void> => {
        if (isOutage(problem)) return lull;
        const message = `Workers were not reconciled: ${problem.message}`;
        if (message !== lastFault) reporter.incident({ ...problemOf(problem), level: "error", message });
        lastFault = message;
        return idle;
      };

      const reconcile = Effect.gen(function* () {
        nudged.unsafeClose();
        const wait = yield* Effect.match(Effect.catchAllDefect(look, asProblem), {
          onSuccess: (given) => given,
          onFailure: noted,
        });
        // A start does not pay for setting up a wait that is for nothing in particular.
        if (wait === idle) yield* breath;
        yield* Effect.race(nudged.await, wait);
      });

      return {
        create: (profileId, key) => Effect.flatMap(leases, ({ create }) => create(profileId, key)),
        destroy: (id) => Effect.flatMap(leases, ({ destroy }) => destroy(id)),
        get: (id) => Effect.flatMap(leases, ({ get }) => get(id)),
        list: Effect.flatMap(leases, ({ list }) => list),
        access: (id) => Effect.flatMap(leases, ({ access }) => access(id)),
        start: Effect.suspend(() => {
          if (isStarted) return Effect.void;
          isStarted = true;
          return Effect.asVoid(Effect.forkIn(Effect.interruptible(Effect.forever(reconcile)), scope));
        }),
      };
    }),
  );
