import type * as Clock from "effect/Clock";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import type * as Fiber from "effect/Fiber";
import type { HookRun, Watch } from "../../services/host/activity.js";

// Taken now, so that the fake timers of a plugin's test do not stop the host.
const { setTimeout } = globalThis;

export type Fork = (effect: Effect.Effect<unknown, unknown>) => Fiber.RuntimeFiber<unknown, unknown>;

/**
 * The waits on plugin code. Most promises settle within the turn of the event loop in which they were made, so a wait
 * reads the clock, and gets a sleeping fiber, only if it is still there on the next one.
 */
export class Waits {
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

  endAll(): void {
    for (const wait of [...this.pending]) wait.end("closed");
  }
}

export class Wait implements Watch {
  private timeoutMs: number | undefined;
  private deadline: number | undefined;
  /** It has outlived a turn before. Its later waits are timed from their start, which keeps a test clock exact. */
  private slow = false;
  private sleeper: Fiber.RuntimeFiber<unknown, unknown> | undefined;
  private pending = false;

  constructor(
    private readonly waits: Waits,
    private readonly expire: (why: "timeout" | "closed") => void,
    readonly run?: HookRun,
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
