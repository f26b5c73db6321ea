import * as Clock from "effect/Clock";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import { clearTimeout, setTimeout } from "./real-time.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Sleeper {
  readonly dueAt: number;
  readonly wake: () => void;
}

/**
 * A clock that stands until it is moved. A sleep on it also ends once as much real time has passed, so a plugin that
 * hangs meets the host's time limits in a test that never moves the clock.
 */
export class StandingClock implements Clock.Clock {
  readonly [Clock.ClockTypeId]: Clock.ClockTypeId = Clock.ClockTypeId;
  readonly currentTimeMillis = Effect.sync(() => this.now);
  readonly currentTimeNanos = Effect.sync(() => this.unsafeCurrentTimeNanos());
  /** It rises with each sleep that begins. */
  sleeps = 0;
  private readonly sleepers = new Set<Sleeper>();

  private goal = -Infinity;

  constructor(private now: number) {}

  /** Where a move by `ms` ends. Moves that overlap add up. */
  aim(ms: number): number {
    this.goal = Math.max(this.goal, this.now) + ms;
    return this.goal;
  }

  unsafeCurrentTimeMillis(): number {
    return this.now;
  }

  unsafeCurrentTimeNanos(): bigint {
    return BigInt(Math.round(this.now)) * 1_000_000n;
  }

  sleep(duration: Duration.Duration): Effect.Effect<void> {
    return Effect.async((resume) => {
      const ms = Duration.toMillis(duration);
      const forget = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(sleeper);
      };
      const wake = (): void => {
        forget();
        resume(Effect.void);
      };
      const sleeper = { dueAt: this.now + ms, wake };
      const timer = ms <= LONGEST_TIMER_MS ? setTimeout(wake, ms) : undefined;
      this.sleepers.add(sleeper);
      this.sleeps++;
      return Effect.sync(forget);
    });
  }

  /** Goes to the end of the next sleep and wakes it, or else to `limit`. It tells which. */
  stepTowards(limit: number): boolean {
    let next: Sleeper | undefined;
    for (const sleeper of this.sleepers)
      if (sleeper.dueAt <= limit && sleeper.dueAt < (next?.dueAt ?? Infinity)) next = sleeper;
    this.now = Math.max(this.now, next?.dueAt ?? limit);
    next?.wake();
    return next !== undefined;
  }
}
