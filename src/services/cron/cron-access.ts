import * as Context from "effect/Context";
import type { PluginCron } from "../../domain/contract/cron.js";

/** One scheduler's term, from one change under the config's `cron` to the next. */
export interface Term {
  readonly enabled: boolean;
  readonly cron: PluginCron;
  readonly ending: { readonly signal: AbortSignal; abort(): void };
}

/** The scheduler as plugins get it, even while it is still being built. `Cron` decides when a term ends. */
export class CronAccess extends Context.Tag("chela/CronAccess")<
  CronAccess,
  {
    readonly current: () => Term;
    /** Ends the current term, and begins one under the config as it is now. */
    readonly replace: () => void;
  }
>() {}
