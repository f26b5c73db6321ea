import * as Context from "effect/Context";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import type { OpenHost } from "../presets/promise-core.js";
import type { StandingClock } from "./clock.js";
import { clearTimeout, nextTurn, setTimeout } from "./real-time.js";

/** Less than a runner's usual limit for a test, so that the cause is printed before the test times out. */
const PATIENCE_MS = 2_000;

const HELD_UP = {
  level: "warn",
  source: "host",
  message:
    "clock.advance() is waiting for work that fell due, such as a job or a worker's retry. If that hangs, or needs an approval, its time limit passes in real time. Let it end, or stop the clock before it is due.",
} as const;

const underWay = ({ services }: OpenHost): number =>
  Object.values(Context.get(services, Activity).census()).reduce((sum, count) => sum + count, 0);

/** Until the host begins no new sleep. It takes two turns, since a wait on plugin code gets its sleep a turn late. */
const rest = async (clock: StandingClock): Promise<void> => {
  for (let seen = -1; seen !== clock.sleeps; ) {
    seen = clock.sleeps;
    await nextTurn();
    await nextTurn();
  }
};

/** The host imports these at their first use. A call that waited for one would begin only after the clock had moved. */
const lateParts = (): Promise<unknown> =>
  Promise.all([
    import("../../layers/models/caller.js"),
    import("../../domain/models/completion.js"),
    import("../../layers/workers/leases.js"),
    import("../../layers/tools/call-trace.js"),
  ]);

export const idle = async (host: OpenHost): Promise<void> => {
  do {
    await host.settle(Context.get(host.services, Activity).idle);
    await nextTurn();
  } while (underWay(host) > 0);
};

/**
 * Work that the clock sets off ends before the clock moves on, so that it does not run into its own time limits. Work
 * that was under way is not waited for: the test may be moving the clock to time it out.
 */
export const advance = async (host: OpenHost, clock: StandingClock, ms: number): Promise<void> => {
  const limit = clock.aim(ms);
  await lateParts();
  await rest(clock);
  for (let before = underWay(host); clock.stepTowards(limit); before = underWay(host)) {
    const notice = setTimeout(() => Context.get(host.services, Reporter).log(HELD_UP), PATIENCE_MS);
    do await rest(clock);
    while (underWay(host) > before);
    clearTimeout(notice);
  }
};
