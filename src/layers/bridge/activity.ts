import type * as Clock from "effect/Clock";
import * as Deferred from "effect/Deferred";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import { HostClosed } from "../../domain/errors.js";
import { Activity, type Watch } from "../../services/activity.js";

export const DRAIN_MS = 3_000;

/** In a fiber of its own, since a time limit works by interrupting, and a finalizer's fiber may be past that. */
const waitAtMost = (ms: number, idle: Effect.Effect<void>): Effect.Effect<void> =>
  idle.pipe(
    Effect.timeoutOption(ms),
    Effect.interruptible,
    Effect.forkDaemon,
    Effect.flatMap(Fiber.await),
    Effect.asVoid,
  );

type Fork = (effect: Effect.Effect<unknown, unknown>) => Fiber.RuntimeFiber<unknown, unknown>;

/**
 * The waits on plugin code. Most promises settle within the turn of the event loop in which they were made, so a wait
 * reads the clock, and gets a sleeping fiber, only if it is still there on the next one.
 */
class Waits {
  readonly pending = new Set<Wait>();
  private sweep: ReturnType<typeof setTimeout> | undefined;
  closed = false;

  constructor(
    readonly clock: Clock.Clock,
    readonly fork: Fork,
  ) {}

  sweepSoon(): void {
    this.sweep ??= setTimeout(() => {
      this.sweep = undefined;
      for (const wait of [...this.pending]) this.closed ? wait.end("closed") : wait.arm();
    }, 0);
  }

  close(): void {
    this.closed = true;
    for (const wait of [...this.pending]) wait.end("closed");
  }
}

class Wait implements Watch {
  private timeoutMs: number | undefined;
  private deadline: number | undefined;
  /** It has outlived a turn before. Its later waits are timed from their start, which keeps a test clock exact. */
  private slow = false;
  private sleeper: Fiber.RuntimeFiber<unknown, unknown> | undefined;
  private pending = false;

  constructor(
    private readonly waits: Waits,
    private readonly expire: (why: "timeout" | "closed") => void,
  ) {}

  start(timeoutMs: number | undefined): void {
    const { waits } = this;
    this.disarm();
    this.timeoutMs = timeoutMs;
    if (this.slow && timeoutMs !== undefined) this.deadline = waits.clock.unsafeCurrentTimeMillis() + timeoutMs;
    if (!this.pending) waits.pending.add(this);
    this.pending = true;
    if (timeoutMs !== undefined || waits.closed) waits.sweepSoon();
  }

  stop(): void {
    this.disarm();
    if (this.pending) this.waits.pending.delete(this);
    this.pending = false;
  }

  arm(): void {
    const { timeoutMs, waits } = this;
    if (timeoutMs === undefined || this.sleeper || !this.pending) return;
    const now = waits.clock.unsafeCurrentTimeMillis();
    const deadline = this.deadline ?? now + timeoutMs;
    const left = deadline - now;
    this.deadline = deadline;
    this.slow = true;
    const ring = Effect.sync(() => {
      if (this.deadline !== deadline) return;
      this.sleeper = undefined;
      this.end("timeout");
    });
    if (left <= 0) this.end("timeout");
    else this.sleeper = waits.fork(Effect.zipRight(waits.clock.sleep(Duration.millis(left)), ring));
  }

  end(why: "timeout" | "closed"): void {
    if (!this.pending) return;
    this.stop();
    this.expire(why);
  }

  private disarm(): void {
    this.sleeper?.unsafeInterruptAsFork(this.sleeper.id());
    this.sleeper = undefined;
    this.deadline = undefined;
  }
}

export const activityLayer: Layer.Layer<Activity> = Layer.scoped(
  Activity,
  Effect.gen(function* () {
    // A layer is built uninterruptibly, and a fiber forked from its runtime would be so too.
    const runFork = Runtime.runFork(yield* Effect.runtime<never>());
    const fork: Fork = (effect) => runFork(Effect.interruptible(effect));
    const waits = new Waits(yield* Effect.clock, fork);
    const idle = yield* Deferred.make<void>();
    let closesAt: number | undefined;
    let running = 0;

    const now = (): number => waits.clock.unsafeCurrentTimeMillis();
    const beginClosing = Effect.sync(() => {
      closesAt ??= now() + DRAIN_MS;
    });
    const drain = (done: Effect.Effect<void>): Effect.Effect<void> =>
      Effect.suspend(() => waitAtMost(closesAt === undefined ? DRAIN_MS : Math.max(0, closesAt - now()), done));
    const leave = Effect.sync(() => {
      if (--running === 0 && closesAt !== undefined) Deferred.unsafeDone(idle, Exit.void);
    });
    const counted = <A, E>(work: Effect.Effect<A, E>): Effect.Effect<A, E> => {
      running++;
      return Effect.ensuring(work, leave);
    };

    yield* Effect.addFinalizer(() =>
      Effect.gen(function* () {
        yield* beginClosing;
        if (running > 0) yield* drain(idle);
        waits.close();
      }),
    );

    return {
      admit: <A, E>(work: Effect.Effect<A, E>) =>
        Effect.uninterruptibleMask(
          (restore): Effect.Effect<A, E | HostClosed> =>
            closesAt === undefined ? counted(restore(work)) : Effect.fail(new HostClosed()),
        ),
      background: (work) => void fork(counted(Effect.ignore(work))),
      beginClosing,
      drain,
      watch: (expire) => new Wait(waits, expire),
    };
  }),
);
