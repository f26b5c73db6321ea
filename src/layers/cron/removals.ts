import * as Effect from "effect/Effect";
import type { CronJob } from "../../domain/cron/job.js";
import { isSelected, keyPrefixOf } from "../../domain/cron/session-turns.js";
import type { Cron } from "../../services/cron/cron.js";
import type { JobStore } from "./job-store.js";

/** These need only the store, so a command that has no running host can use them too. */
export const makeRemovals = (
  store: JobStore,
  onRemoved: (job: CronJob) => void = () => {},
): Pick<Cron["Type"], "remove" | "removeSessionTurns"> => {
  const remove = Effect.fnUntraced(function* (id: string) {
    while (true) {
      const found = yield* store.find(id);
      if (!found) return false;
      if (!(yield* store.swap(found, undefined))) continue;
      onRemoved(found.value);
      return true;
    }
  });

  return {
    remove,
    removeSessionTurns: Effect.fnUntraced(function* (which) {
      const found = (yield* store.declaredUnder(keyPrefixOf(which))).filter(({ key }) => isSelected(key, which));
      const [failures, outcomes] = yield* Effect.partition(found, ({ value: id }) => remove(id));
      return { removed: outcomes.filter(Boolean).length, failed: failures.length };
    }),
  };
};
