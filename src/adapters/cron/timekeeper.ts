import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Matcher } from "../../domain/cron/schedule.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";

const LULL_MS = 2_000;

export const timekeeperLayer: Layer.Layer<Timekeeper> = Layer.succeed(Timekeeper, {
  // Given no function to call, croner starts no timer.
  matcher: Effect.map(
    Effect.promise(() => import("croner")),
    ({ Cron }): Matcher =>
      (expr, wall) =>
        new Cron(expr, { timezone: "UTC" }).nextRun(new Date(wall))?.getTime(),
  ),
  breath: Effect.async((resume) => void setImmediate(() => resume(Effect.void))),
  lull: Effect.async((resume) => {
    const timer = setTimeout(() => resume(Effect.void), LULL_MS).unref();
    return Effect.sync(() => clearTimeout(timer));
  }),
});
