import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import { secretsIn } from "../../domain/config/redaction.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import type { Claim } from "../../domain/storage/records.js";
import { stepFor, type WorkerEvent } from "../../domain/workers/machine.js";
import type { WorkerRecord } from "../../domain/workers/worker.js";
import type { Activity } from "../../services/host/activity.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Storage } from "../../services/ports/storage.js";
import type { WorkerFailure } from "../../services/workers/workers.js";
import { confirm, isOutage, untilLost } from "../replicas/fence.js";
import type { HeldProvider, WithProvider } from "./providers.js";
import { provisions, take } from "./steps.js";
import type { WorkerStore } from "./worker-store.js";

/** How often a caller looks whether another host has let go of its worker. */
const POLL_MS = 250;

export interface Reconciler {
  /** Tells it that a worker's time has changed. */
  readonly nudge: () => void;
  /** Until then every round has a caller, who is told of its fault, so none is logged. */
  readonly isStarted: () => boolean;
}

interface RoundParts extends Reconciler {
  readonly activity: Activity["Type"];
  readonly reporter: Reporter["Type"];
  readonly storage: Storage["Type"];
  readonly store: WorkerStore;
  readonly withProvider: WithProvider;
  /** In a fiber of the host's. */
  readonly fork: <A, E>(work: Effect.Effect<A, E>) => Fiber.RuntimeFiber<A, E>;
}

/** A round takes every step that is due for one worker, under that worker's claim. */
export class Rounds {
  /** A round gives false if another host had the claim. */
  private readonly running = new Map<string, Fiber.RuntimeFiber<boolean, WorkerFailure>>();
  /** A fault that lasts is met at every try, and logged once. */
  private readonly logged = new Map<string, string>();

  constructor(private readonly parts: RoundParts) {}

  /** Starts a round, unless one is under way here. */
  begin(id: string): Fiber.RuntimeFiber<boolean, WorkerFailure> {
    const running = this.running.get(id);
    if (running) return running;
    const { activity, fork } = this.parts;
    const round = Effect.tapError(this.round(id), (problem) => Effect.sync(() => this.log(id, problem)));
    const fiber = fork(activity.admit(round));
    this.running.set(id, fiber);
    fiber.addObserver(() => this.running.delete(id));
    return fiber;
  }

  /** Ends once all that was due when it was called has been tried, here or on another host. */
  finish(id: string): Effect.Effect<WorkerRecord, WorkerFailure> {
    return Effect.gen(this, function* () {
      for (;;) {
        const record = yield* this.parts.store.get(id);
        if (!stepFor(record, yield* Clock.currentTimeMillis)) return record;
        const round = yield* Fiber.await(this.begin(id));
        if (Exit.isInterrupted(round)) return yield* new HostUnavailable("host_closed");
        if (yield* round) continue;
        yield* Effect.sleep(POLL_MS);
        const refusal = this.parts.activity.refusal();
        if (refusal?.code === "host_closed") return yield* refusal;
      }
    });
  }

  private round(id: string): Effect.Effect<boolean, WorkerFailure> {
    const { storage, store, withProvider, nudge } = this.parts;
    return Effect.gen(this, function* () {
      const claim = yield* storage.claim(`worker/${id}`);
      if (!claim) return false;
      for (;;) {
        const record = yield* store.get(id);
        if (!stepFor(record, yield* Clock.currentTimeMillis)) return true;
        // A host that lacks the provider stores nothing, and so leaves the step to one that has it.
        const after = yield* withProvider(record.providerId, (held) => this.step(id, held, claim));
        this.log(id, after.error);
        nudge();
      }
    }).pipe(Effect.scoped, untilLost(storage));
  }

  private step(id: string, held: HeldProvider, claim: Claim): Effect.Effect<WorkerRecord, WorkerFailure> {
    const { reporter, storage, store } = this.parts;
    return Effect.gen(this, function* () {
      const found = yield* store.get(id);
      const step = stepFor(found, yield* Clock.currentTimeMillis);
      if (!step) return found;
      const record = provisions(step, held) ? yield* store.apply(id, { type: "asking" }, claim) : found;
      // A destroy may have come in since it was read.
      if (record.released && step === "provision") return record;
      // The config that had them may be gone.
      secretsIn(record.profile).forEach(reporter.conceal);
      yield* confirm(storage, claim);
      const onStraggler = (event: WorkerEvent): void => this.straggled(id, event);
      return yield* store.apply(id, yield* take({ ...held, step, record, onStraggler }), claim);
    });
  }

  private straggled(id: string, event: WorkerEvent): void {
    const { fork, store, nudge } = this.parts;
    fork(Effect.match(store.apply(id, event), { onSuccess: nudge, onFailure: (problem) => this.log(id, problem) }));
  }

  private log(id: string, problem: Problem | undefined): void {
    if (!problem) return void this.logged.delete(id);
    if (
      !this.parts.isStarted() ||
      problem instanceof HostUnavailable ||
      isOutage(problem) ||
      this.logged.get(id) === problem.message
    )
      return;
    this.logged.set(id, problem.message);
    this.parts.reporter.incident({ ...problemOf(problem), level: "warn", message: `${id}: ${problem.message}` });
  }
}
