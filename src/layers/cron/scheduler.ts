import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import type { CronJob } from "../../domain/cron/job.js";
import { MINUTE_MS } from "../../domain/cron/time.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Topic } from "../../domain/replicas/topic.js";
import type { StorageError } from "../../domain/storage/records.js";
import { sessionFor } from "../../domain/turns/request.js";
import type { RunReceipt } from "../../services/cron/cron.js";
import type { Heartbeats } from "./heartbeats.js";
import { pruneSessions } from "./isolated-sessions.js";
import { ALREADY_RUNNING, JobRunner, type Occasion } from "./job-runner.js";
import type { CronParts } from "./parts.js";

const MAX_CONCURRENT_RUNS = 4;

/** How many due jobs one look takes in, beside those that are running. */
const BATCH = 200;

const PRUNE_EVERY_MS = 60 * MINUTE_MS;

/** When each replica's scheduler began, as far as it knows. */
const SINCE: Topic<null, number> = "cron.since";

/** Decides what this host starts, and when. All that it knows of jobs it reads from the store, at each look. */
export class Scheduler {
  private readonly runner: JobRunner;
  /** The jobs that this host is attending to, and whether each counts as a turn. */
  private readonly attending = new Map<string, boolean>();
  private firstLookAt: number | undefined;
  /** The events that call for a heartbeat, and for which this host has asked for one. */
  private wakes = new Set<string>();
  private pruneAt: number | undefined;

  constructor(
    private readonly parts: CronParts,
    private readonly heartbeats: Heartbeats,
  ) {
    this.runner = new JobRunner(parts, heartbeats);
    parts.replicas.answer(SINCE, () => Effect.sync(() => this.firstLookAt));
    // Its heartbeats were stopped.
    parts.replicas.watch(({ type }) => type === "back" && this.wakes.clear());
  }

  /** Starts all that is due, and gives the time at which more will be. */
  look(isEnabled: boolean): Effect.Effect<number, StorageError> {
    const { config, replicas, store } = this.parts;
    return Effect.gen(this, function* () {
      const now = this.parts.now();
      if (this.firstLookAt === undefined || replicas.isShared) yield* this.resumeWakes();
      // No time was missed while another replica was there.
      this.firstLookAt ??= Math.min(
        now,
        ...(config.settings.cron?.skipMissedJobs ? yield* replicas.ask(SINCE, null) : []),
      );
      const nextBeat = this.heartbeats.tick(isEnabled);
      const open = new Set((yield* store.openRuns()).map(({ job }) => job.id));
      for (const id of open) this.attend(id, "recover", false);

      this.pruneAt ??= now + MINUTE_MS;
      if (now >= this.pruneAt) {
        this.pruneAt = now + PRUNE_EVERY_MS;
        this.parts.launch(this.parts.sessionEnds.prune, () => {});
        if (isEnabled) this.parts.launch(pruneSessions(this.parts), () => {});
      }
      if (!isEnabled) return nextBeat;

      const most = config.settings.cron?.maxConcurrentRuns ?? MAX_CONCURRENT_RUNS;
      for (const job of yield* store.jobs({ maxRank: now, limit: BATCH + open.size })) {
        const occasion = this.isSkipped(job) ? "skip" : "due";
        const isTurn = occasion === "due" && job.payload.kind === "agentTurn";
        const isFull = isTurn && [...this.attending.values()].filter(Boolean).length >= most;
        if (!open.has(job.id) && !isFull) this.attend(job.id, occasion, isTurn);
      }
      return Math.min(nextBeat, (yield* store.nextTime(now + 1)) ?? Infinity);
    });
  }

  /** For a run that is asked for. It does not wait for a free place. */
  runNow(job: CronJob, occasion: Occasion): Effect.Effect<RunReceipt, Problem> {
    return Effect.async((resume) => this.attend(job.id, occasion, job.payload.kind === "agentTurn", resume));
  }

  private attend(
    id: string,
    occasion: Occasion,
    isTurn: boolean,
    answer: (receipt: Exit.Exit<RunReceipt, Problem>) => void = () => {},
  ): void {
    if (this.attending.has(id)) {
      answer(Exit.succeed(ALREADY_RUNNING));
      return;
    }
    this.attending.set(id, isTurn);
    let isHeldElsewhere = false;
    const work = this.runner.attend(id, occasion, (receipt) => {
      isHeldElsewhere = receipt === ALREADY_RUNNING;
      answer(Exit.succeed(receipt));
    });
    this.parts.launch(work, (failure) => {
      this.attending.delete(id);
      // To look again at once would only meet the same fault, or the same claim.
      if (failure) answer(Exit.fail(failure));
      else if (!isHeldElsewhere) this.parts.nudge();
    });
  }

  private isSkipped({ schedule, state }: CronJob): boolean {
    const wasMissed = (state.nextRunAtMs ?? Infinity) < (this.firstLookAt ?? 0);
    return wasMissed && schedule.kind !== "at" && this.parts.config.settings.cron?.skipMissedJobs === true;
  }

  /** A host may have died between an event's commit and its heartbeat. A heartbeat that fails is not asked for again. */
  private resumeWakes(): Effect.Effect<void, StorageError> {
    return Effect.map(this.parts.systemEvents.waking, (events) => {
      const fresh = events.filter(({ key }) => !this.wakes.has(key));
      this.wakes = new Set(events.map(({ key }) => key));
      for (const { sessionKey } of fresh) {
        const session = sessionFor(this.parts.config.roster, { sessionKey });
        if (Either.isRight(session)) this.heartbeats.request(session.right, "cron", "if-events");
      }
    });
  }
}
