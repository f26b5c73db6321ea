import * as Either from "effect/Either";
import { definedFields, formatIssues, type Issue, isRecord, isText, sameData } from "../data.js";
import {
  all,
  between,
  boolean,
  listOf,
  matching,
  object,
  oneOf,
  only,
  optional,
  type Shape,
  string,
  text,
  where,
} from "../shape.js";
import { messageOf } from "../text.js";
import { CronError, type CronJob, type JobSpec, scheduled } from "./job.js";
import { type Matcher, nextTime, type Schedule } from "./schedule.js";
import { DAY_MS, isZone, LAST_MS, MINUTE_MS, parseInstant } from "./time.js";

/** Reads the jobs and patches that clients and plugins hand in. */

type Fields = Readonly<Record<string, unknown>>;

const MAX_NAME_LENGTH = 1_000;
const MAX_TEXT_LENGTH = 100_000;

const upTo = (most: number): Shape =>
  where((value) => String(value).length <= most, `must have no more than ${most} characters`);
const label = all(text, upTo(MAX_NAME_LENGTH));
const prose = all(text, upTo(MAX_TEXT_LENGTH));
const flag = optional(boolean);

/** A key that is ignored could be a condition, without which the job would run when it should not. */
const supported = (members: Readonly<Record<string, Shape>>): Shape => only(members, "is not supported");

const byKind = (kinds: Readonly<Record<string, Readonly<Record<string, Shape>>>>): Shape =>
  all(object({ kind: oneOf(...Object.keys(kinds)) }), (value) =>
    supported({ kind: string, ...kinds[(value as { kind: string }).kind] })(value),
  );

const spec = supported({
  name: label,
  displayName: optional(label),
  description: optional(all(string, upTo(MAX_TEXT_LENGTH))),
  declarationKey: optional(label),
  enabled: flag,
  deleteAfterRun: flag,
  agentId: optional(label),
  sessionKey: optional(label),
  schedule: byKind({
    at: { at: where((at) => isText(at) && parseInstant(at) !== undefined, "must be a time like 2030-01-31T09:00:00Z") },
    every: { everyMs: between(1_000, LAST_MS), anchorMs: optional(between(0, LAST_MS)) },
    cron: {
      expr: all(label, matching(/^(@[a-z]+|[^\s:]+(\s+[^\s:]+){4,5})$/i, "must have 5 fields, or 6 with seconds")),
      tz: optional(where(isZone, "must be a time zone like Europe/Paris")),
      staggerMs: optional(between(0, DAY_MS)),
    },
  }),
  payload: byKind({
    systemEvent: { text: prose },
    agentTurn: {
      message: prose,
      model: optional(label),
      thinking: optional(label),
      timeoutSeconds: optional(between(0, 2_000_000)),
      toolsAllow: optional(listOf(label)),
      lightContext: flag,
    },
  }),
  sessionTarget: optional(matching(/^(main|isolated|session:\S.*)$/, 'must be "main", "isolated" or "session:<key>"')),
  wakeMode: optional(oneOf("now", "next-heartbeat")),
  delivery: optional(
    supported({
      mode: oneOf("none", "announce"),
      channel: optional(label),
      to: optional(label),
      accountId: optional(label),
      threadId: optional((id) => (typeof id === "number" ? undefined : label(id))),
      bestEffort: flag,
    }),
  ),
});

const invalidJob = (issue: Issue): CronError =>
  new CronError({
    code: "cron_job_invalid",
    message: `The job was refused: ${formatIssues([issue])}.`,
    fix: "Correct it. docs/cron.md has what a job may hold.",
  });

const refuse = (path: string, message: string) => Either.left(invalidJob({ path: path.split("."), message }));

/** A copy of a job or of one of its parts, without the members that are `null` or `undefined`. */
const present = (fields: Fields, depth = 1): Fields =>
  Object.fromEntries(
    Object.entries(fields)
      .filter(([, value]) => value !== null && value !== undefined)
      .map(([key, value]) => [key, depth > 0 && isRecord(value) ? present(value, depth - 1) : value]),
  );

const normalSchedule = (schedule: Schedule, now: number): Schedule => {
  if (schedule.kind === "at") return { kind: "at", at: new Date(parseInstant(schedule.at) ?? 0).toISOString() };
  return schedule.kind === "every" ? { anchorMs: now, ...schedule } : { ...schedule, expr: schedule.expr.trim() };
};

const readSpec = (input: unknown, now: number): Either.Either<JobSpec, CronError> => {
  const fields = isRecord(input) ? present(input) : input;
  const issue = spec(fields);
  if (issue) return Either.left(invalidJob(issue));
  const given = fields as Pick<JobSpec, "name" | "schedule" | "payload"> & Partial<JobSpec>;
  const isEvent = given.payload.kind === "systemEvent";
  const sessionTarget = (given.sessionTarget?.trim() ?? (isEvent ? "main" : "isolated")) as JobSpec["sessionTarget"];
  if (sessionTarget === (isEvent ? "isolated" : "main")) {
    return refuse("sessionTarget", `cannot be "${sessionTarget}" for a payload of the kind ${given.payload.kind}`);
  }
  if (isEvent && given.delivery?.mode === "announce") return refuse("delivery.mode", "needs an agentTurn payload");
  const schedule = normalSchedule(given.schedule, now);
  const once = schedule.kind === "at" && { deleteAfterRun: true };
  return Either.right({ enabled: true, wakeMode: "now", ...once, ...given, sessionTarget, schedule });
};

const checkTimes = (match: Matcher, job: CronJob, now: number): Either.Either<CronJob, CronError> => {
  const { schedule } = job;
  if (schedule.kind === "at") {
    return Date.parse(schedule.at) < now - MINUTE_MS ? refuse("schedule.at", "is in the past") : Either.right(job);
  }
  try {
    return nextTime(match, job, now) === undefined ? refuse("schedule", "has no time to come") : Either.right(job);
  } catch (thrown) {
    return refuse("schedule.expr", `cannot be read (${messageOf(thrown)})`);
  }
};

/** The job that `input` describes. In the place of `before`, it keeps that job's id, history and, if it can, next time. */
export const jobFrom = (
  match: Matcher,
  input: unknown,
  { now, freshId, before }: { readonly now: number; readonly freshId: string; readonly before?: CronJob },
): Either.Either<CronJob, CronError> =>
  Either.gen(function* () {
    const given = isRecord(input) && isRecord(input.schedule) ? input.schedule : {};
    const keepsPace = before?.schedule.kind === "every" && given.everyMs === before.schedule.everyMs;
    const read = yield* readSpec(input, keepsPace ? (before.schedule.anchorMs ?? now) : now);
    const { id = freshId, createdAtMs = now, state = {} } = before ?? {};
    const job: CronJob = { id, ...read, createdAtMs, updatedAtMs: now, configRevision: freshId, state };
    if (!sameData(job.schedule, before?.schedule)) return scheduled(match, yield* checkTimes(match, job, now), now);
    return job.enabled === before?.enabled ? job : scheduled(match, job, now);
  });

/** The whole input that a patch amounts to. `null` clears a member, and a part of another kind replaces the old one. */
export const patched = (job: CronJob, patch: unknown): unknown => {
  if (!isRecord(patch)) return patch;
  const { id: _id, createdAtMs: _at, updatedAtMs: _on, configRevision: _revision, state: _state, ...old } = job;
  const merged = (before: unknown, after: unknown): unknown =>
    isRecord(before) && isRecord(after) && (after.kind ?? before.kind) === before.kind
      ? { ...before, ...definedFields(after) }
      : after;
  return {
    ...(merged(old, patch) as Fields),
    declarationKey: old.declarationKey,
    payload: merged(old.payload, patch.payload ?? {}),
    delivery: patch.delivery === undefined ? old.delivery : merged(old.delivery, patch.delivery),
  };
};
