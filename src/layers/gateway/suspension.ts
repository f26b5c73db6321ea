import * as Effect from "effect/Effect";
import * as FiberHandle from "effect/FiberHandle";
import * as Layer from "effect/Layer";
import { SuspensionConflict } from "../../domain/errors.js";
import {
  LEASE_MS,
  type Lease,
  phaseOf,
  prepare,
  RETRY_AFTER_MS,
  type SuspensionPhase,
  statusOf,
} from "../../domain/gateway/suspension.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Suspension } from "../../services/gateway/suspension.js";
import { Activity } from "../../services/host/activity.js";

/** It names neither id, since whoever knows one can end the suspension. */
const conflict = (): SuspensionConflict =>
  new SuspensionConflict({
    code: "suspension_conflict",
    message: "Another suspension holds the gateway.",
    fix: `Wait until it is resumed, or has gone ${LEASE_MS / 1000} s without being renewed.`,
    retryAfterMs: RETRY_AFTER_MS,
  });

export const suspensionLayer: Layer.Layer<Suspension, never, Activity | GatewayEvents> = Layer.scoped(
  Suspension,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const events = yield* GatewayEvents;
    const clock = yield* Effect.clock;
    const timer = yield* FiberHandle.make<void, never>();
    let lease: Lease | undefined;
    let announced: SuspensionPhase = "accepting";

    const phase = (): SuspensionPhase => phaseOf(lease, activity.census());
    const announce = (): void => {
      if (announced === phase()) return;
      announced = phase();
      events.publishHere({ event: "gateway.suspension", payload: { phase: announced } });
    };
    const hold = (next: Lease | undefined): void => {
      lease = next;
      activity.setSuspended(next !== undefined);
      announce();
    };
    const runLease = Effect.all(
      [Effect.andThen(activity.idle, announce), Effect.andThen(Effect.sleep(LEASE_MS), () => hold(undefined))],
      { concurrency: 2, discard: true },
    );
    const asHolder = (suspensionId: string): Effect.Effect<void, SuspensionConflict> =>
      Effect.suspend(() => (lease && lease.suspensionId !== suspensionId ? conflict() : Effect.void));

    return {
      phase,
      prepare: (request) =>
        Effect.gen(function* () {
          const now = clock.unsafeCurrentTimeMillis();
          const next = prepare(lease, request, { census: activity.census(), now, newId: crypto.randomUUID() });
          if (!next) return yield* conflict();
          hold(next.lease);
          if (next.lease) yield* FiberHandle.run(timer, Effect.interruptible(runLease));
          return next.answer;
        }).pipe(Effect.uninterruptible),
      status: (suspensionId) => Effect.map(asHolder(suspensionId), () => statusOf(lease, activity.census())),
      resume: (suspensionId) =>
        Effect.flatMap(asHolder(suspensionId), () => {
          const resumed = lease !== undefined;
          hold(undefined);
          return Effect.as(FiberHandle.clear(timer), resumed);
        }),
    };
  }),
);
