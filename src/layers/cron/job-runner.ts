import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { Session } from "../../domain/config/agents.js";
import { advanced, begun, type CronJob, finished, isDue, type Payload } from "../../domain/cron/job.js";
import { endedRun, homeOf, isolatedKey, type OpenRun, type RunOutcome } from "../../domain/cron/run.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { Claim, StorageError, Stored, Write } from "../../domain/storage/records.js";
import { endedTask, endingOf, isActive, newTask, putTask } from "../../domain/tasks/task.js";
import type { RunReceipt } from "../../services/cron/cron.js";
import { confirm, untilLost } from "../replicas/fence.js";
import type { Heartbeats } from "./heartbeats.js";
import { pruneSessions, spentSession } from "./isolated-sessions.js";
import type { CronParts } from "./parts.js";

const TIMEOUT_SECONDS = 60 * 60;

const INTERRUPTED: Problem = {
  code: "turn_interrupted",
  message: "The host stopped, or lost its store, during this run, so it was not completed. It is not run again.",
  fix: 'Look at its session, and use "chela cron run" if it should be.',
};

/** `skip` uses up a due time without a run, and `recover` only closes what a dead host left open. */
export type Occasion = "force" | "due" | "skip" | "recover";

type Step<A> = Effect.Effect<A, StorageError>;

const failed = (problem: Problem): RunOutcome => ({ status: "error", text: "", error: problemOf(problem) });

const NOT_DUE: RunReceipt = { ok: true, ran: false, reason: "not-due" };
export const ALREADY_RUNNING: RunReceipt = { ok: true, ran: false, reason: "already-running" };

/**
 * Takes one job through one run, under the job's claim. So an open run that the holder of the claim finds is a dead
 * host's. A turn has two commits, one before it and one after; a system event has only one, which holds the event too.
 */
export class JobRunner {
  constructor(
    private readonly parts: CronParts,
    private readonly heartbeats: Heartbeats,
  ) {}

  /** `answer` is called as soon as it is settled whether there is a run. */
  attend(id: string, occasion: Occasion, answer: (receipt: RunReceipt) => void): Effect.Effect<void, Problem> {
    const { storage, store, now, tell } = this.parts;
    return Effect.gen(this, function* () {
      const claim = yield* storage.claim(`cron ${id}`);
      if (!claim) return answer(ALREADY_RUNNING);
      const orphan = yield* store.openRun(id);
      if (orphan) yield* this.finish(orphan, failed(INTERRUPTED), claim);
      const match = yield* this.parts.matcher;
      while (occasion !== "recover") {
        const found = yield* store.find(id);
        if (!found || (occasion !== "force" && !isDue(found.value, now()))) break;
        if (occasion === "skip") {
          const job = advanced(match, found.value, now());
          if (yield* store.swap(found, job, [], claim)) tell("scheduled", job);
          continue;
        }
        const run = { runId: crypto.randomUUID(), runAtMs: now(), job: begun(match, found.value, now()) };
        const onStored = (): void => {
          answer({ ok: true, enqueued: true, runId: run.runId });
          tell("started", run.job, { runId: run.runId, runAtMs: run.runAtMs });
        };
        if (yield* this.play(found, run, claim, onStored)) return;
      }
      answer(NOT_DUE);
    }).pipe(Effect.scoped, untilLost(storage));
  }

  /** False if the job was edited before the run could be stored. Nothing has happened then. */
  private play(found: Stored<CronJob>, run: OpenRun, claim: Claim, onStored: () => void) {
    return Effect.gen(this, function* () {
      const { config, store, systemEvents } = this.parts;
      const { job, runId, runAtMs } = run;
      const { payload } = job;
      const endAtOnce = (outcome: RunOutcome, sessionKey?: string, also?: ReadonlyArray<Write>) =>
        this.close({ ...run, sessionKey }, outcome, claim, { found, job, also, onStored });

      const home = homeOf(config.roster, job);
      if (Either.isLeft(home)) return yield* endAtOnce(failed(home.left));
      const { agentId, sessionKey: ownerKey } = home.right;

      if (payload.kind === "systemEvent") {
        const wakes = job.wakeMode === "now";
        const event = { sessionKey: ownerKey, text: payload.text, contextKey: `cron:${job.id}`, replace: true, wakes };
        const writes = yield* Effect.either(systemEvents.plan(event));
        if (Either.isLeft(writes)) return yield* endAtOnce(failed(writes.left), ownerKey);
        const isStored = yield* endAtOnce({ status: "ok", text: payload.text }, ownerKey, writes.right);
        if (isStored && wakes) this.heartbeats.request(home.right, "cron", "if-events");
        return isStored;
      }

      const isIsolated = job.sessionTarget === "isolated";
      const sessionKey = isIsolated ? isolatedKey(agentId, job.id, runId) : ownerKey;
      const about = { sourceId: job.id, label: job.name, childSessionKey: sessionKey, agentId, runId };
      const task = newTask({ runtime: "cron", ownerKey, task: payload.message, ...about }, runId, runAtMs);
      const open = { ...run, sessionKey, task: { ownerKey, taskId: task.taskId } };
      if (!(yield* store.swap(found, job, [store.opening(open), putTask(task)], claim))) return false;
      onStored();
      const outcome = yield* this.turn(open, payload);
      yield* this.finish(open, { ...outcome, delivery: yield* this.deliver(open, home.right, outcome, claim) }, claim);
      if (isIsolated) yield* pruneSessions(this.parts);
      return true;
    });
  }

  private turn({ job, runId, sessionKey }: OpenRun, payload: Payload & { kind: "agentTurn" }) {
    const { message, model, thinking, toolsAllow, timeoutSeconds = TIMEOUT_SECONDS } = payload;
    const request = { runId, sessionKey, message, model, thinking, toolsAllow, timeoutMs: timeoutSeconds * 1000 };
    const isOneShot = job.sessionTarget === "isolated";
    return Effect.catchAll(this.parts.turns.run({ ...request, trigger: "cron", jobId: job.id, isOneShot }), (problem) =>
      Effect.succeed(failed(problem)),
    );
  }

  /** By default an answer goes to the last chat of the job's own session. Nothing if none was asked for, or given. */
  private deliver({ job, runId }: OpenRun, home: Session, { text, error }: RunOutcome, claim: Claim) {
    if (job.delivery?.mode !== "announce" || error || text === "") return Effect.succeed(undefined);
    const { channel, to, accountId, threadId } = job.delivery;
    const sent = Effect.match(this.parts.announce({ ...home, runId, channel, to, accountId, threadId, answer: text }), {
      onSuccess: ({ cancelled }) => (cancelled > 0 ? { error: "A plugin has cancelled the message." } : {}),
      onFailure: ({ message, fix }) => ({ error: `${message} ${fix}` }),
    });
    return Effect.zipRight(confirm(this.parts.storage, claim), sent);
  }

  /** Ends an open run, and its task, whatever has become of the job meanwhile. */
  private finish(run: OpenRun, outcome: RunOutcome, claim: Claim): Step<void> {
    const { store, tasks, now } = this.parts;
    return Effect.gen(this, function* () {
      while (true) {
        const task = run.task && (yield* tasks.get(run.task));
        const also = [
          ...(task && isActive(task) ? [putTask(endedTask(task, endingOf(outcome), now()))] : []),
          ...(run.job.sessionTarget === "isolated" && run.sessionKey ? [spentSession(run.sessionKey, now())] : []),
        ];
        const found = yield* store.find(run.job.id);
        if (yield* this.close(run, outcome, claim, { found, job: found?.value, also })) return;
      }
    }).pipe(Effect.uninterruptible);
  }

  /** One commit: the run goes into the history, and what it makes of `job` takes the place of `found`. */
  private close(
    open: OpenRun,
    outcome: RunOutcome,
    claim: Claim,
    change: { found?: Stored<CronJob>; job?: CronJob; also?: ReadonlyArray<Write>; onStored?: () => void },
  ): Step<boolean> {
    const { reporter, store, now, tell } = this.parts;
    const { found, job, also = [], onStored } = change;
    return Effect.gen(this, function* () {
      const ended = endedRun(open, outcome, now(), reporter.redact);
      const after = job && finished(yield* this.parts.matcher, job, ended);
      const run = { ...ended, nextRunAtMs: after?.state.nextRunAtMs };
      if (!(yield* store.swap(found, after, [...also, ...(yield* store.closing(open, run))], claim))) return false;
      onStored?.();
      tell("finished", after ?? open.job, run);
      if (after) tell("scheduled", after);
      else if (job) tell("removed", job, { nextRunAtMs: undefined });
      if (job?.enabled && after?.state.autoDisabled) {
        reporter.incident({
          level: "error",
          code: "cron_job_disabled",
          message: `The job "${job.name}" kept failing, and has been disabled: ${run.error}`,
          fix: `Mend the cause, and run "chela cron enable ${job.id}".`,
        });
      }
      return true;
    });
  }
}
