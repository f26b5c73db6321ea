import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { jobFrom, patched } from "../../domain/cron/input.js";
import { CronError, type CronJob } from "../../domain/cron/job.js";
import { homeOf } from "../../domain/cron/run.js";
import { getIn, isText } from "../../domain/data.js";
import type { Stored } from "../../domain/storage/records.js";
import type { Cron } from "../../services/cron/cron.js";
import type { CronParts } from "./parts.js";
import { makeRemovals } from "./removals.js";

const MAX_JOBS = 10_000;

export const jobNotFound = (id: string): CronError =>
  new CronError({
    code: "cron_job_not_found",
    message: `No job has the id ${JSON.stringify(id)}.`,
    fix: 'See "chela cron list --all".',
  });

/** Adding, changing and removing jobs. Each reads again, and tries again, if another writer came between. */
export const makeEdits = (parts: CronParts): Pick<Cron["Type"], "add" | "update" | "remove" | "removeSessionTurns"> => {
  const { config, store, tell } = parts;

  const put = Effect.fnUntraced(function* (input: unknown, found: Stored<CronJob> | undefined) {
    const before = found?.value;
    const job = yield* jobFrom(yield* parts.matcher, input, { now: parts.now(), freshId: crypto.randomUUID(), before });
    // A job whose agent has left the config can still be disabled.
    const home = homeOf(config.roster, job);
    if (job.enabled && Either.isLeft(home)) {
      const { message, fix } = home.left;
      return yield* new CronError({ code: "cron_job_invalid", message: `The job was refused: ${message}`, fix });
    }
    if (!(yield* store.swap(found, job))) return undefined;
    tell(before ? "updated" : "added", job);
    if (before && before.state.nextRunAtMs !== job.state.nextRunAtMs) tell("scheduled", job);
    parts.nudge();
    return job;
  });

  return {
    add: Effect.fnUntraced(function* (input) {
      const key = getIn(input, ["declarationKey"]);
      while (true) {
        const twin = isText(key) ? yield* store.declared(key) : undefined;
        const found = twin && (yield* store.find(twin.value));
        if (!found && (yield* store.count()) >= MAX_JOBS) {
          const message = `There are ${MAX_JOBS} jobs already.`;
          return yield* new CronError({ code: "cron_limit", message, fix: "Remove some." });
        }
        const job = yield* put(input, found);
        if (job) return job;
      }
    }),
    update: Effect.fnUntraced(function* (id, patch, ifConfigRevision) {
      while (true) {
        const found = yield* store.find(id);
        if (!found) return yield* jobNotFound(id);
        if (ifConfigRevision !== undefined && ifConfigRevision !== found.value.configRevision) {
          const message = "The job has been edited since it was read.";
          return yield* new CronError({
            code: "cron_job_changed",
            message,
            fix: "Read it again, and repeat the edit.",
          });
        }
        const job = yield* put(patched(found.value, patch), found);
        if (job) return job;
      }
    }),
    ...makeRemovals(store, (job) => {
      tell("removed", job, { nextRunAtMs: undefined });
      parts.nudge();
    }),
  };
};
