import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { HeartbeatRequest, HeartbeatResult } from "../../domain/contract/cron.js";
import type { CronError, CronJob, CronRun } from "../../domain/cron/job.js";
import type { TurnSelection } from "../../domain/cron/session-turns.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { StorageError } from "../../domain/storage/records.js";
import type { TurnError } from "../../domain/turns/turn.js";

type Refusal = CronError | StorageError;

export type RunReceipt =
  | { readonly ok: true; readonly enqueued: true; readonly runId: string }
  | { readonly ok: true; readonly ran: false; readonly reason: "already-running" | "disabled" | "not-due" };

export interface CronStatus {
  readonly enabled: boolean;
  readonly jobs: number;
  readonly nextWakeAtMs: number | null;
}

/** Stored jobs, and the scheduler that runs them and the heartbeats. Of the hosts that share a store, one gets each run. */
export class Cron extends Context.Tag("chela/Cron")<
  Cron,
  {
    /** These two check what they are given. */
    readonly add: (job: unknown) => Effect.Effect<CronJob, Refusal>;
    readonly update: (id: string, patch: unknown, ifConfigRevision?: string) => Effect.Effect<CronJob, Refusal>;
    /** Tells whether there was such a job. A run that is under way goes on. */
    readonly remove: (id: string) => Effect.Effect<boolean, StorageError>;
    /** Removes the jobs of plugins' `scheduleSessionTurn`. A session that is reset or deleted loses its own so. */
    readonly removeSessionTurns: (
      which: TurnSelection,
    ) => Effect.Effect<{ readonly removed: number; readonly failed: number }, StorageError>;
    readonly get: (id: string) => Effect.Effect<CronJob, Refusal>;
    /** Every job, the next to run first. */
    readonly list: Effect.Effect<ReadonlyArray<CronJob>, StorageError>;
    /** The history of one job or of all, the newest first. */
    readonly runs: (id?: string) => Effect.Effect<ReadonlyArray<CronRun>, StorageError>;
    readonly status: Effect.Effect<CronStatus, StorageError>;
    /** It ends once the run's start is stored. A forced run leaves the job's next time as it is. */
    readonly run: (id: string, mode: "force" | "due") => Effect.Effect<RunReceipt, Problem>;
    /** Leaves a system event. With `now`, a heartbeat acts on it as soon as the session is free. */
    readonly wake: (
      request: HeartbeatRequest & { readonly text: string; readonly mode: CronJob["wakeMode"] },
    ) => Effect.Effect<void, Refusal | TurnError>;
    /** Has the scheduler run a heartbeat soon, once the session is free. Requests that come together make one turn. */
    readonly requestHeartbeat: (request: HeartbeatRequest) => Effect.Effect<void, TurnError>;
    readonly runHeartbeat: (request: HeartbeatRequest) => Effect.Effect<HeartbeatResult>;
    /** For a host that stays up: nothing runs by itself before this. It may be repeated, to name a gateway's port. */
    readonly start: (port?: number) => Effect.Effect<void>;
    /** After a reload. A change under `cron` replaces the scheduler; runs that are under way go on. */
    readonly followConfig: Effect.Effect<void>;
    /** For good. Call it before the drain, which would wait for handlers that wait for the scheduler's signal. */
    readonly stop: Effect.Effect<void>;
  }
>() {}
