import type * as Either from "effect/Either";
import type { Roster, Session } from "../config/agents.js";
import { excerpt, type TaskAddress } from "../tasks/task.js";
import { sessionFor } from "../turns/request.js";
import type { TurnError, TurnResult } from "../turns/turn.js";
import type { CronJob, CronRun } from "./job.js";

/** A run that has begun. It is stored until it ends, so that another host can tell of it if this one dies. */
export interface OpenRun {
  readonly runId: string;
  readonly runAtMs: number;
  /** As the run found it. Later edits are for later runs. */
  readonly job: CronJob;
  readonly sessionKey?: string;
  readonly task?: TaskAddress;
}

export type RunOutcome = Pick<TurnResult, "status" | "text"> &
  Partial<TurnResult> & { readonly delivery?: { readonly error?: string } };

/** The session that a job is for. It owns the job's tasks. */
export const homeOf = (roster: Roster, job: CronJob): Either.Either<Session, TurnError> =>
  sessionFor(roster, {
    agentId: job.agentId,
    sessionKey: /^session:(.*)/.exec(job.sessionTarget)?.[1] ?? job.sessionKey,
  });

export const isolatedKey = (agentId: string, jobId: string, runId: string): string =>
  `agent:${agentId}:cron:${jobId}:run:${runId}`;

/** The history is for any reader, so its texts pass through `redact`, before a cut could leave part of a secret. */
export const endedRun = (
  { job, runId, runAtMs, sessionKey }: OpenRun,
  outcome: RunOutcome,
  now: number,
  redact: (text: string) => string,
): CronRun => {
  const { error, text, sessionId, provider, model, usage, delivery } = outcome;
  const isUndelivered = delivery?.error !== undefined;
  return {
    ts: now,
    action: "finished",
    jobId: job.id,
    jobName: job.name,
    runId,
    runAtMs,
    durationMs: Math.max(0, now - runAtMs),
    status: error ? "error" : "ok",
    completionStatus: error || (isUndelivered && !job.delivery?.bestEffort) ? "failed" : "succeeded",
    ...(error && { error: excerpt(redact(error.message)), errorCode: error.code }),
    ...(text && { summary: excerpt(redact(text)) }),
    deliveryStatus: isUndelivered ? "not-delivered" : delivery ? "delivered" : "not-requested",
    ...(delivery?.error && { deliveryError: excerpt(redact(delivery.error)) }),
    sessionKey,
    sessionId,
    provider,
    model,
    usage,
  };
};
