import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import * as FiberSet from "effect/FiberSet";
import * as Layer from "effect/Layer";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { application } from "../../domain/tools/application.js";
import { sessionForTurn } from "../../domain/turns/request.js";
import {
  ABORTED,
  type Accepted,
  matchesRun,
  type RunFilter,
  TurnError,
  type TurnRequest,
  type TurnResult,
} from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";
import { Turns } from "../../services/turns/turns.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { ManualCompactionNeeds } from "../context/manual-compaction.js";
import { type ConductorNeeds, type Job, makeConductor } from "./conductor.js";
import { Inbox } from "./inbox.js";

const MAX_IN_SESSION = 100;
const MAX_IN_HOST = 10_000;

/** How often the store is asked about a turn that another host runs. */
const WAIT_POLL_MS = 250;

interface Active {
  readonly accepted: Accepted;
  readonly result: Deferred.Deferred<TurnResult>;
  readonly stop: (why: Problem) => void;
}

const full = (where: string, most: number): TurnError =>
  new TurnError({
    code: "turn_queue_full",
    message: `${where} has ${most} turns under way or waiting.`,
    fix: "Wait for some to end, or abort them.",
  });

export const turnsLayer: Layer.Layer<Turns, never, Activity | ConductorNeeds | ManualCompactionNeeds | Storage> =
  Layer.scoped(
    Turns,
    Effect.gen(function* () {
      const activity = yield* Activity;
      const config = yield* HostConfig;
      const reporter = yield* Reporter;
      const conduct = yield* makeConductor;
      const runtimes = yield* AgentRuntimes;
      const byHost = yield* onFirstUse(
        () => import("../context/manual-compaction.js"),
        ({ makeManualCompaction }) => makeManualCompaction,
      );
      const inbox = new Inbox(yield* Storage);
      yield* Effect.addFinalizer(() => Effect.suspend(() => inbox.flush()));
      const clock = yield* Effect.clock;
      const fibers = yield* FiberSet.make();
      const active = new Map<string, Active>();
      const listeners = new Set<(result: TurnResult) => void>();

      const matching = (which: RunFilter): ReadonlyArray<Active> =>
        [...active.values()].filter(({ accepted }) => matchesRun(which, accepted));

      const accept = Effect.fnUntraced(function* (request: TurnRequest) {
        const session = yield* sessionForTurn(config.roster, request);
        if (active.size >= MAX_IN_HOST) return yield* full("The host", MAX_IN_HOST);
        if (active.size >= MAX_IN_SESSION && matching(session).length >= MAX_IN_SESSION) {
          return yield* full("The session", MAX_IN_SESSION);
        }
        return { ...session, runId: request.runId || crypto.randomUUID(), acceptedAt: clock.unsafeCurrentTimeMillis() };
      });

      /** Call it inside `admit`. The turn then counts as admitted work until it ends, whatever becomes of its caller. */
      const launch = Effect.fnUntraced(function* (job: Job) {
        const { runId } = job.accepted;
        const result = Deferred.unsafeMake<TurnResult>(FiberId.none);
        const stopped = Deferred.unsafeMake<void>(FiberId.none);
        const stop = (why: Problem): void => {
          job.stoppedBy ??= why;
          Deferred.unsafeDone(stopped, Exit.void);
        };
        const release = activity.hold("request", application.generation, stop);
        const turn = { accepted: job.accepted, result, stop };
        active.set(runId, turn);
        const settle = (outcome: TurnResult): void => {
          active.delete(runId);
          for (const listener of listeners) listener(outcome);
          Deferred.unsafeDone(result, Exit.succeed(outcome));
          release();
        };
        yield* FiberSet.run(fibers, Effect.map(conduct(job, Deferred.await(stopped)), settle));
        return turn;
      }, Effect.uninterruptible);

      const wait: Turns["Type"]["wait"] = Effect.fnUntraced(function* (runId) {
        while (true) {
          const here = active.get(runId);
          if (here) return yield* here.result;
          const isOpen = (yield* inbox.letter(runId)) !== undefined;
          if (!isOpen) return yield* inbox.result(runId);
          yield* Effect.sleep(WAIT_POLL_MS);
        }
      });

      const abort = (turns: ReadonlyArray<Active>): Effect.Effect<ReadonlyArray<string>> => {
        for (const { stop } of turns) stop(ABORTED);
        return Effect.forEach(turns, ({ result }) => Effect.map(result, ({ runId }) => runId));
      };

      const run = Effect.fnUntraced(function* (request: TurnRequest) {
        const accepted = yield* accept(request);
        const twin = active.get(accepted.runId);
        if (twin) return yield* twin.result;
        return yield* Effect.acquireUseRelease(
          launch({ accepted, request }),
          ({ result }) => result,
          (turn, exit) => (Exit.isSuccess(exit) ? Effect.void : abort([turn])),
        );
      });

      const submit = Effect.fnUntraced(function* (request: TurnRequest) {
        const accepted = yield* accept(request);
        const { runId } = accepted;
        if (!active.has(runId) && (yield* inbox.add({ accepted, request }))) {
          yield* launch({ accepted, request, inbox });
          return { ...accepted, isRepeat: false };
        }
        const first = active.get(runId)?.accepted ?? (yield* inbox.letter(runId))?.accepted;
        const { agentId, sessionKey } = first ?? (yield* inbox.result(runId)) ?? accepted;
        return { ...accepted, ...first, agentId, sessionKey, isRepeat: true };
      }, Effect.uninterruptible);

      const recover = Effect.gen(function* () {
        for (const { accepted, request = { message: "" } } of yield* inbox.all()) {
          if (!active.has(accepted.runId)) yield* launch({ accepted, request, inbox });
        }
      });

      return {
        run: (request) => activity.admit(run(request)),
        submit: (request) => activity.admit(submit(request)),
        wait,
        abort: (which) => Effect.suspend(() => abort(matching(which))),
        active: () => [...active.values()].map(({ accepted }) => accepted),
        compact: (...args) =>
          Effect.flatMap(runtimes.compact(...args), (done) =>
            done ? Effect.succeed(done) : Effect.flatMap(byHost, (compact) => compact(...args)),
          ),
        recover: Effect.catchAll(activity.admit(recover), (problem) =>
          Effect.sync(
            () => problem._tag === "StorageError" && reporter.incident({ ...problemOf(problem), level: "error" }),
          ),
        ).pipe(Effect.asVoid),
        onResult: (listener) => {
          listeners.add(listener);
          return () => void listeners.delete(listener);
        },
      };
    }),
  );
