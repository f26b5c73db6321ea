import type * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Topic } from "../../domain/replicas/topic.js";
import { Activity } from "../../services/host/activity.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";
import { Workers } from "../../services/workers/workers.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import { isOutage } from "../replicas/fence.js";
import { LastingFaults, storeFaultIn } from "../replicas/lasting-faults.js";
import { makeLookout, type Wait } from "../replicas/lookout.js";
import type { LeaseNeeds } from "./leases.js";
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
      const faults = new LastingFaults(yield* Reporter, "Workers were not reconciled");
      const storage = yield* Storage;
      const { lull, breath } = yield* Timekeeper;
      const scope = yield* Effect.scope;
      const lookout = yield* makeLookout;
      let isStarted = false;
      let isFirst = true;

      const nudge = (): void => {
        lookout.nudge();
        replicas.tell(CHANGED, null);
      };
      replicas.hear(CHANGED, lookout.nudge);

      const leases = yield* onFirstUse(
        () => import("./leases.js"),
        ({ makeLeases }) => makeLeases({ nudge, isStarted: () => isStarted }),
      );

      const idle = Effect.repeatN(lull, IDLE_LULLS - 1);

      const look = Effect.gen(function* () {
        if (activity.refusal()) return lull;
        const isIdle = (yield* storage.list(WORKERS, { ...PENDING, limit: 1 })).length === 0;
        const wait = isIdle ? idle : Effect.sleep(yield* (yield* leases).look(isFirst));
        isFirst = false;
        faults.clear();
        // A start does not pay for setting up a wait that is for nothing in particular.
        if (isIdle) yield* breath;
        return wait;
      });
      const afterFault = (cause: Cause.Cause<Problem>): Wait => {
        const problem = storeFaultIn(cause);
        if (isOutage(problem)) return lull;
        faults.note(problem);
        return idle;
      };

      return {
        create: (profileId, key) => Effect.flatMap(leases, ({ create }) => create(profileId, key)),
        destroy: (id) => Effect.flatMap(leases, ({ destroy }) => destroy(id)),
        get: (id) => Effect.flatMap(leases, ({ get }) => get(id)),
        list: Effect.flatMap(leases, ({ list }) => list),
        access: (id) => Effect.flatMap(leases, ({ access }) => access(id)),
        start: Effect.suspend(() => {
          if (isStarted) return Effect.void;
          isStarted = true;
          return Effect.asVoid(Effect.forkIn(lookout.keep({ look, afterFault }), scope));
        }),
      };
    }),
  );
