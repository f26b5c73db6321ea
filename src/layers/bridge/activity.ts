import type * as Clock from "effect/Clock";
import * as Deferred from "effect/Deferred";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import { HostClosed } from "../../domain/errors.js";
import { Activity, DRAIN_MS, type Watch } from "../../services/activity.js";

type Fork = (effect: Effect.Effect<unknown, unknown>) => Fiber.RuntimeFiber<unknown, unknown>;

/**
 * The waits on plugin code. Most promises settle within the turn of the event loop in which they were made, so a wait
 * gets a sleeping fiber only if it is still there on the next one. Its deadline counts from its start all the same.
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
  private deadline: number | undefined;
  private sleeper: Fiber.RuntimeFiber<unknown, unknown> | undefined;
  private pending = false;

  constructor(
    private readonly waits: Waits,
    private readonly expire: (why: "timeout" | "closed") => void,
  ) {}

  start(timeoutMs: number | undefined): void {
    const { waits } = this;
    this.disarm();
    this.deadline = timeoutMs === undefined ? undefined : waits.clock.unsafeCurrentTimeMillis() + timeoutMs;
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
    const { deadline, waits } = this;
    if (deadline === undefined || this.sleeper || !this.pending) return;
    const left = deadline - waits.clock.unsafeCurrentTimeMillis();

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
    let closing = false;
    let running = 0;

    const leave = Effect.sync(() => {
      if (--running === 0 && closing) Deferred.unsafeDone(idle, Exit.void);
    });
    const counted = <A, E>(work: Effect.Effect<A, E>): Effect.Effect<A, E> => {
      running++;
      return Effect.ensuring(work, leave);
    };

    yield* Effect.addFinalizer(() =>
      Effect.gen(function* () {
        closing = true;
        if (running > 0) yield* Effect.interruptible(Effect.timeoutOption(idle, DRAIN_MS));
        waits.close();
      }),
    );

    return {
      admit: <A, E>(work: Effect.Effect<A, E>) =>
        Effect.uninterruptibleMask(
          (restore): Effect.Effect<A, E | HostClosed> =>
            closing ? Effect.fail(new HostClosed()) : counted(restore(work)),
        ),
      background: (work) => void fork(counted(Effect.ignore(work))),
      watch: (expire) => new Wait(waits, expire),
    };
  }),
);
