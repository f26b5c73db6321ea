import * as Context from "effect/Context";
import { Activity } from "../../services/host/activity.js";
import type { OpenHost } from "../presets/promise-core.js";
import type { StandingClock } from "./clock.js";
import { nextTurn } from "./real-time.js";

const isBusy = ({ services }: OpenHost): boolean =>
  Object.values(Context.get(services, Activity).census()).some(Boolean);

/** Until the host begins no new sleep. It takes two turns, since a wait on plugin code gets its sleep a turn late. */
const rest = async (clock: StandingClock): Promise<void> => {
  for (let seen = -1; seen !== clock.sleeps; ) {
    seen = clock.sleeps;
    await nextTurn();
    await nextTurn();
  }
};

export const idle = async (host: OpenHost): Promise<void> => {
  do {
    await host.settle(Context.get(host.services, Activity).idle);
    await nextTurn();
  } while (isBusy(host));
};

/**
 * Work that the clock sets off ends before the clock moves on, so that it does not run into its own time limits. Work
 * that was under way is not waited for: the test may be moving the clock to time it out.
 */
export const advance = async (host: OpenHost, clock: StandingClock, ms: number): Promise<void> => {
  const limit = clock.unsafeCurrentTimeMillis() + ms;
  await rest(clock);
  for (let wasBusy = isBusy(host); clock.stepTowards(limit); wasBusy = isBusy(host)) {
    await rest(clock);
    if (!wasBusy && isBusy(host)) await idle(host);
  }
};
