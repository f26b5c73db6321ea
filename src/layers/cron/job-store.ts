import * as Effect from "effect/Effect";
import type { CronJob, CronRun } from "../../domain/cron/job.js";
import type { OpenRun } from "../../domain/cron/run.js";
import type { Claim, Query, StorageError, Stored, Write } from "../../domain/storage/records.js";
import { KEPT_MS, type TaskAddress, tasksOf } from "../../domain/tasks/task.js";
import type { Storage } from "../../services/ports/storage.js";

/** By id. A job's rank is its next time. */
const JOBS = "cron/jobs";
/** A job's id, by its declaration key. */
const DECLARED = "cron/declared";
/** By the job's id. It outlives the job, so that a run is closed even if its job has been removed. */
const OPEN = "cron/open";
/** A ring for each job. A run's rank is its end. */
const RUNS = "cron/runs";

export const RUNS_PER_JOB = 200;

const NEVER = Number.MAX_SAFE_INTEGER;

type Step<A> = Effect.Effect<A, StorageError>;

interface Logged {
  readonly run: CronRun;
  readonly task?: TaskAddress;
}

/** Where jobs and their runs are in the store. It decides nothing. */
export class JobStore {
  constructor(private readonly storage: Storage["Type"]) {}

  find(id: string): Step<Stored<CronJob> | undefined> {
    return this.one(JOBS, id);
  }

  declared(key: string): Step<Stored<string> | undefined> {
    return this.one(DECLARED, key);
  }

  declaredUnder(keyPrefix: string): Step<ReadonlyArray<Stored<string>>> {
    return this.storage.list(DECLARED, { keyPrefix }) as Step<ReadonlyArray<Stored<string>>>;
  }

  /** The next to run first. */
  jobs(query?: Query): Step<ReadonlyArray<CronJob>> {
    return this.values(JOBS, { orderBy: "rank", ...query });
  }

  count(): Step<number> {
    return this.storage.count(JOBS);
  }

  /** The earliest next time that is not before `from`. */
  nextTime(from?: number): Step<number | undefined> {
    return Effect.map(this.jobs({ minRank: from, limit: 1 }), ([job]) => job?.state.nextRunAtMs);
  }

  /** Puts `after` in the place of `before`. Either may be absent. It gives false if another writer came between. */
  swap(
    before: Stored<CronJob> | undefined,
    after: CronJob | undefined,
    also: ReadonlyArray<Write> = [],
    under?: Claim,
  ): Step<boolean> {
    const writes = [...also];
    const ifRevision = before?.revision ?? null;
    if (after) {
      const rank = after.state.nextRunAtMs ?? NEVER;
      writes.push({ op: "put", space: JOBS, key: after.id, value: after, rank, ifRevision });
      const key = after.declarationKey;
      if (key && !before) writes.push({ op: "put", space: DECLARED, key, value: after.id, ifRevision });
    } else if (before) {
      writes.push({ op: "delete", space: JOBS, key: before.key, ifRevision });
      const key = before.value.declarationKey;
      if (key) writes.push({ op: "delete", space: DECLARED, key });
    }
    return this.storage.commit(writes, under);
  }

  openRun(jobId: string): Step<OpenRun | undefined> {
    return Effect.map(this.one<OpenRun>(OPEN, jobId), (found) => found?.value);
  }

  openRuns(): Step<ReadonlyArray<OpenRun>> {
    return this.values(OPEN);
  }

  opening(run: OpenRun): Write {
    return { op: "put", space: OPEN, key: run.job.id, value: run };
  }

  /** A run that falls out of the ring takes its task with it. */
  closing({ job, task }: OpenRun, run: CronRun): Step<ReadonlyArray<Write>> {
    const key = `${job.id} ${(job.state.runCount ?? 0) % RUNS_PER_JOB}`;
    return Effect.map(this.one<Logged>(RUNS, key), (old) => {
      const stale = old?.value.task;
      return [
        { op: "delete", space: OPEN, key: job.id },
        { op: "put", space: RUNS, key, value: { run, task }, rank: run.ts, expiresAtMs: run.ts + KEPT_MS },
        ...(stale ? [{ op: "delete", space: tasksOf(stale.ownerKey), key: stale.taskId } as const] : []),
      ];
    });
  }

  /** The newest first. Of all jobs together, only the last `most`. */
  runs(jobId: string | undefined, most: number): Step<ReadonlyArray<CronRun>> {
    const query: Query = jobId ? { keyPrefix: `${jobId} ` } : { orderBy: "rank", descending: true, limit: most };
    return Effect.map(this.values<Logged>(RUNS, query), (found) =>
      found.map(({ run }) => run).sort((a, b) => b.ts - a.ts),
    );
  }

  private one<A>(space: string, key: string): Step<Stored<A> | undefined> {
    return this.storage.get(space, key) as Step<Stored<A> | undefined>;
  }

  private values<A>(space: string, query?: Query): Step<ReadonlyArray<A>> {
    return Effect.map(this.storage.list(space, query), (found) => found.map(({ value }) => value as A));
  }
}
