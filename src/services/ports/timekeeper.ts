import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Matcher } from "../../domain/cron/schedule.js";

/** Port: what the scheduler needs beside `Clock`. */
export class Timekeeper extends Context.Tag("chela/Timekeeper")<
  Timekeeper,
  {
    /** It throws for an expression that it cannot read. */
    readonly matcher: Effect.Effect<Matcher>;
    /** The wait between two looks for other processes' changes. It takes real time, and keeps no process alive. */
    readonly lull: Effect.Effect<void>;
    /** As `Effect.sleep`, for upkeep that is no reason to keep the process alive. */
    readonly idle: (ms: number) => Effect.Effect<void>;
    /** Lets the process see to its sockets and timers. */
    readonly breath: Effect.Effect<void>;
  }
>() {}
