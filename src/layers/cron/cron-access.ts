import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { Cron } from "../../services/cron/cron.js";
import { CronAccess, type Term } from "../../services/cron/cron-access.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { LazyAbort } from "../bridge/lazy-abort.js";

export const cronAccessLayer: Layer.Layer<CronAccess, never, HostConfig | RunningHost> = Layer.effect(
  CronAccess,
  Effect.zipWith(HostConfig, RunningHost, (config, host) => {
    const call = <A>(use: (cron: Cron["Type"]) => Effect.Effect<A, Problem>): Promise<A> =>
      host.call(Effect.flatMap(Cron, use));
    const begin = (enabled = config.settings.cron?.enabled ?? true): Term => ({
      enabled,
      ending: new LazyAbort(),
      cron: {
        isEnabled: async () => enabled,
        list: async (options) =>
          (await call((cron) => cron.list)).filter((job) => job.enabled || options?.includeDisabled),
        add: (job) => call((cron) => cron.add(job)),
        update: (id, patch) => call((cron) => cron.update(String(id), patch)),
        remove: async (id) => ({ ok: true, removed: await call((cron) => cron.remove(String(id))) }),
      },
    });
    let term: Term | undefined;
    return {
      current: () => (term ??= begin()),
      replace: () => {
        const old = term;
        term = begin();
        old?.ending.abort();
      },
    };
  }),
);
