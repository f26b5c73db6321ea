import * as Data from "effect/Data";
import type { DeliveryOrigin } from "../contract/hooks.js";
import type { Usage } from "../contract/messages.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { type Matcher, nextTime, type Schedule } from "./schedule.js";

export type Payload =
  | { readonly kind: "systemEvent"; readonly text: string }
  | {
      readonly kind: "agentTurn";
      readonly message: string;
      readonly model?: string;
      readonly thinking?: string;
      readonly timeoutSeconds?: number;
      readonly toolsAllow?: ReadonlyArray<string>;
    };

export type RunStatus = "ok" | "error";
export type DeliveryStatus = "not-requested" | "not-delivered" | "delivered";

/** What a job's author says of it. */
export interface JobSpec {
  readonly name: string;
  readonly description?: string;
  /** Adding a job with a key that is in use replaces that job. */
  readonly declarationKey?: string;
  readonly enabled: boolean;
  readonly deleteAfterRun?: boolean;
  readonly agentId?: string;
  readonly sessionKey?: string;
  readonly schedule: Schedule;
  readonly sessionTarget: "main" | "isolated" | `session:${string}`;
  readonly wakeMode: "now" | "next-heartbeat";
  readonly payload: Payload;
  readonly delivery?: DeliveryOrigin & { readonly mode: "none" | "announce"; readonly bestEffort?: boolean };
}

export interface JobState {
  readonly nextRunAtMs?: number;
  readonly runningAtMs?: number;
  readonly lastRunAtMs?: number;
  readonly lastRunStatus?: RunStatus;
  readonly lastError?: string;
  readonly lastDurationMs?: number;
  readonly lastDeliveryStatus?: DeliveryStatus;
  readonly consecutiveErrors?: number;
  readonly runCount?: number;
  readonly autoDisabled?: { readonly reason: "consecutive-failures"; readonly atMs: number };
}

export interface CronJob extends JobSpec {
  readonly id: string;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  /** It differs after each edit, and not after a run. */
  readonly configRevision: string;
  readonly state: JobState;
}

/** A run that has ended, as the history has it. */
export interface CronRun {
  readonly ts: number;
  readonly action: "finished";
  readonly jobId: string;
  readonly jobName: string;
  readonly runId: string;
  readonly runAtMs: number;
  readonly durationMs: number;
  readonly status: RunStatus;
  /** It has `failed` too if the answer had to be delivered, and was not. */
  readonly completionStatus: "succeeded" | "failed";
  readonly error?: string;
  readonly errorCode?: Problem["code"];
  readonly summary?: string;
  readonly deliveryStatus: DeliveryStatus;
  readonly deliveryError?: string;
  readonly sessionKey?: string;
  readonly sessionId?: string;
  readonly provider?: string;
  readonly model?: string;
  readonly usage?: Usage;
  readonly nextRunAtMs?: number;
}

/** A job was refused, or is unknown. */
export class CronError extends Data.TaggedError("CronError")<Problem> {}

const BACKOFF_MS = [30_000, 60_000, 300_000, 900_000, 3_600_000];

const MAX_CONSECUTIVE_ERRORS = 10;

const withState = (job: CronJob, state: JobState): CronJob => ({ ...job, state: { ...job.state, ...state } });

export const isDue = ({ state }: CronJob, now: number): boolean => (state.nextRunAtMs ?? Infinity) <= now;

/** For a job that is new, enabled, disabled or given another schedule. A single run whose time has passed is due. */
export const scheduled = (match: Matcher, job: CronJob, now: number): CronJob => {
  if (!job.enabled) return withState(job, { nextRunAtMs: undefined });
  const nextRunAtMs = job.schedule.kind === "at" ? Date.parse(job.schedule.at) : nextTime(match, job, now);
  return withState(job, { nextRunAtMs, consecutiveErrors: 0, autoDisabled: undefined });
};

/** Uses up every time that has come, however many. */
export const advanced = (match: Matcher, job: CronJob, now: number): CronJob =>
  isDue(job, now) ? withState(job, { nextRunAtMs: nextTime(match, job, now) }) : job;

/** The time is used up as the run begins, so that no crash can bring it back. */
export const begun = (match: Matcher, job: CronJob, now: number): CronJob =>
  withState(advanced(match, job, now), { runningAtMs: now, runCount: (job.state.runCount ?? 0) + 1 });

/** The job after `run`, or nothing if it is to be deleted. */
export const finished = (match: Matcher, before: CronJob, run: CronRun): CronJob | undefined => {
  const errors = run.status === "ok" ? 0 : (before.state.consecutiveErrors ?? 0) + 1;
  const job = withState(before, {
    runningAtMs: undefined,
    lastRunAtMs: run.runAtMs,
    lastRunStatus: run.status,
    lastError: run.error,
    lastDurationMs: run.durationMs,
    lastDeliveryStatus: run.deliveryStatus,
    consecutiveErrors: errors,
  });
  if (!job.enabled) return job;
  if (job.schedule.kind === "at") {
    if (job.state.nextRunAtMs !== undefined) return job;
    return job.deleteAfterRun && run.completionStatus === "succeeded" ? undefined : { ...job, enabled: false };
  }
  if (errors >= MAX_CONSECUTIVE_ERRORS) {
    const autoDisabled = { reason: "consecutive-failures", atMs: run.ts } as const;
    return withState({ ...job, enabled: false }, { nextRunAtMs: undefined, autoDisabled });
  }
  // The job did not fail by itself, and a time that came while its host was dead is a missed one like any other.
  if (run.errorCode === "turn_interrupted") return job;
  const pause = BACKOFF_MS[Math.min(errors, BACKOFF_MS.length) - 1];
  return advanced(match, job, pause === undefined ? run.ts : run.ts + pause - 1);
};
