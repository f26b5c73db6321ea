import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as DefaultServices from "effect/DefaultServices";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Matcher } from "../../domain/cron/schedule.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";

// Taken now, so that the fake timers of a plugin's test do not stop the host.
const { setTimeout, clearTimeout, setImmediate, clearImmediate } = globalThis;

const LULL_MS = 2_000;
const SYSTEM_CLOCK = Context.get(DefaultServices.liveServices, Clock.Clock);

const unheld = (ms: number): Effect.Effect<void> =>
  Effect.async((resume) => {
    const timer = setTimeout(() => resume(Effect.void), ms).unref();
    return Effect.sync(() => clearTimeout(timer));
  });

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
  lull: unheld(LULL_MS),
  idle: (ms) => Effect.clockWith((clock) => (clock === SYSTEM_CLOCK ? unheld(ms) : Effect.sleep(ms))),
});
