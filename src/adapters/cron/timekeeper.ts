import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Matcher } from "../../domain/cron/schedule.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";

// Taken now, so that the fake timers of a plugin's test do not stop the host.
const { setTimeout, clearTimeout, setImmediate, clearImmediate } = globalThis;

const LULL_MS = 2_000;

/** Given no function to call, croner starts no timer. */
export const matcher: Effect.Effect<Matcher> = Effect.map(
  Effect.promise(() => import("croner")),
  ({ Cron }): Matcher =>
    (expr, wall) =>
      new Cron(expr, { timezone: "UTC" }).nextRun(new Date(wall))?.getTime(),
);

export const timekeeperLayer: Layer.Layer<Timekeeper> = Layer.succeed(Timekeeper, {
  matcher,
  breath: Effect.async((resume) => {
    const turn = setImmediate(() => resume(Effect.void));
    return Effect.sync(() => clearImmediate(turn));
  }),
  lull: Effect.async((resume) => {
    const timer = setTimeout(() => resume(Effect.void), LULL_MS).unref();
    return Effect.sync(() => clearTimeout(timer));
  }),
});
