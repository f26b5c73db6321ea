import * as Effect from "effect/Effect";
import { DAY_MS, parseDuration } from "../../domain/cron/time.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Write } from "../../domain/storage/records.js";
import type { CronParts } from "./parts.js";

/** The sessions of isolated runs that have ended, by their keys. The rank is the run's end. */
const SPENT = "cron/sessions";

const MAX_SPENT = 1_000;
const BATCH = 100;

export const spentSession = (key: string, now: number): Write => ({
  op: "put",
  space: SPENT,
  key,
  value: null,
  rank: now,
});

/** Deletes those that are older than `cron.sessionRetention`, or beyond the newest thousand. */
export const pruneSessions = ({ config, sessionEnds, storage, now }: CronParts): Effect.Effect<void, Problem> =>
  Effect.gen(function* () {
    const retention = config.settings.cron?.sessionRetention;
    const keptMs = retention === undefined ? DAY_MS : retention && parseDuration(retention, "h");
    if (!keptMs) return;
    while (true) {
      const excess = (yield* storage.count(SPENT)) - MAX_SPENT;
      const oldest = yield* storage.list(
        SPENT,
        excess > 0 ? { orderBy: "rank", limit: excess } : { orderBy: "rank", maxRank: now() - keptMs, limit: BATCH },
      );
      if (oldest.length === 0) return;
      for (const { key } of oldest) {
        yield* sessionEnds.delete(key);
        yield* storage.commit([{ op: "delete", space: SPENT, key }]);
      }
    }
  });
