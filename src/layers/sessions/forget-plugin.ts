import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { getIn } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import { withoutExtensions } from "../../domain/sessions/extensions.js";
import { injectionsOf, prefixOf } from "../../domain/sessions/injection.js";
import type { Write } from "../../domain/storage/records.js";
import { Cron } from "../../services/cron/cron.js";
import { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { JobStore } from "../cron/job-store.js";
import { makeRemovals } from "../cron/removals.js";

export type ForgetNeeds = Reporter | SessionStore | Storage;

/** Erases a plugin's extension state and injections from every session, and its scheduled turns. A failure is logged. */
export const makeForgetPlugin: Effect.Effect<(pluginId: string) => Effect.Effect<void>, never, ForgetNeeds> =
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    const storage = yield* Storage;
    const store = yield* SessionStore;
    const cron = Option.getOrElse(yield* Effect.serviceOption(Cron), () => makeRemovals(new JobStore(storage)));

    const forgetIn = Effect.fnUntraced(function* (seen: SessionEntry, pluginId: string) {
      const space = injectionsOf(seen);
      const waiting = seen.injectionCount ? yield* storage.list(space, { keyPrefix: prefixOf(pluginId) }) : [];
      if (waiting.length === 0 && getIn(seen, ["pluginExtensions", pluginId]) === undefined) return;
      const also = waiting.map(({ key }): Write => ({ op: "delete", space, key }));
      yield* store.update(seen.sessionKey, (entry) => entry && { entry: withoutExtensions(entry, pluginId), also });
    });

    return (pluginId) =>
      store.list().pipe(
        Effect.flatMap((entries) => Effect.forEach(entries, (entry) => forgetIn(entry, pluginId), { discard: true })),
        Effect.zipLeft(cron.removeSessionTurns({ pluginId })),
        Effect.catchAll((problem) =>
          Effect.sync(() => reporter.incident({ ...problemOf(problem), level: "error", pluginId })),
        ),
      );
  });
