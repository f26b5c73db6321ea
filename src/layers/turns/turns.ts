import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import * as FiberSet from "effect/FiberSet";
import * as Layer from "effect/Layer";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { StorageError, Write } from "../../domain/storage/records.js";
import { application } from "../../domain/tools/application.js";
import { lifecycleEnd } from "../../domain/turns/events.js";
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
import { AgentEvents } from "../../services/turns/agent-events.js";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";
import { Turns } from "../../services/turns/turns.js";
import { makeInOrder } from "../bridge/in-order.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { ManualCompactionNeeds } from "../context/manual-compaction.js";
import { Bells } from "../replicas/bells.js";
import { onLost, storeLost } from "../replicas/fence.js";
import { type ConductorNeeds, type Job, makeConductor } from "./conductor.js";
import { Inbox, type Letter } from "./inbox.js";
import type { Desk, TakeOverNeeds } from "./take-over.js";

const MAX_IN_SESSION = 100;
const MAX_IN_HOST = 10_000;

/** How often a store in a file is asked about a turn that another host runs. */
const WAIT_POLL_MS = 250;

interface Active {
  readonly accepted: Accepted;
  /** Nothing if the host has had to let go of it. */
  readonly result: Deferred.Deferred<TurnResult | undefined>;
  readonly stop: (why: Problem) => void;
}

const full = (where: string, most: number): TurnError =>
  new TurnError({
    code: "turn_queue_full",
    message: `${where} has ${most} turns under way or waiting.`,
    fix: "Wait for some to end, or abort them.",
  });

export const turnsLayer: Layer.Layer<Turns, never, Activity | ConductorNeeds | ManualCompactionNeeds | TakeOverNeeds> =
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
      const events = yield* AgentEvents;
      const storage = yield* Storage;
      const active = new Map<string, Active>();
      const desk: Desk = {
        isActive: (runId) => active.has(runId),
        launch: (letter) => takeUp(letter),
        tell: (result) => {
          const { runId, agentId, sessionKey } = result;
          events.emit({ runId, agentId, sessionKey, stream: "lifecycle", data: lifecycleEnd(result) });
          for (const listener of listeners) listener(result);
        },
      };
      const takeOver =
        storage.link && (yield* (yield* Effect.promise(() => import("./take-over.js"))).makeTakeOver(desk));
      const inbox = takeOver?.inbox ?? new Inbox(storage);
      const ends = takeOver?.ends ?? new Bells(WAIT_POLL_MS);
      yield* Effect.addFinalizer(() => Effect.suspend(() => inbox.flush()));
      const clock = yield* Effect.clock;
      const fibers = yield* FiberSet.make();
      /** By session: the turns that are on their way into the inbox, which nothing may overtake. */
      const arrivals = makeInOrder();
      const listeners = new Set<(result: TurnResult) => void>();

      const matching = (which: RunFilter): ReadonlyArray<Active> =>
        [...active.values()].filter(({ accepted }) => matchesRun(which, accepted));

      onLost(storage, () => {
        for (const { stop } of active.values()) stop(storeLost());
      });

      const identify = (request: TurnRequest): Effect.Effect<Accepted, TurnError> =>
        Effect.map(sessionForTurn(config.roster, request), (session) => ({
          ...session,
          runId: request.runId || crypto.randomUUID(),
          acceptedAt: clock.unsafeCurrentTimeMillis(),
        }));

      const checkRoom = ({ sessionKey }: Accepted): Effect.Effect<void, TurnError> => {
        if (active.size >= MAX_IN_HOST) return full("The host", MAX_IN_HOST);
        const isFull = active.size >= MAX_IN_SESSION && matching({ sessionKey }).length >= MAX_IN_SESSION;
        return isFull ? full("The session", MAX_IN_SESSION) : Effect.void;
      };

      /** Call it inside `admit`. The turn then counts as admitted work until it ends, whatever becomes of its caller. */
      const launch = Effect.fnUntraced(function* (job: Job) {
        const { runId } = job.accepted;
        const result = Deferred.unsafeMake<TurnResult | undefined>(FiberId.none);
        const stopped = Deferred.unsafeMake<void>(FiberId.none);
        const stop = (why: Problem): void => {
          job.stoppedBy ??= why;
          Deferred.unsafeDone(stopped, Exit.void);
        };
        const release = activity.hold("request", application.generation, stop);
        const turn = { accepted: job.accepted, result, stop };
        active.set(runId, turn);
        const settle = (outcome: TurnResult | undefined): void => {
          active.delete(runId);
          if (job.inbox) takeOver?.letGo(job.accepted, job.isStored === true);
          if (outcome) for (const listener of listeners) listener(outcome);
          Deferred.unsafeDone(result, Exit.succeed(outcome));
          release();
        };
        yield* FiberSet.run(fibers, Effect.map(conduct(job, Deferred.await(stopped)), settle));
        return turn;
      }, Effect.uninterruptible);

      const takeUp = ({ accepted, request = { message: "" } }: Letter): Effect.Effect<unknown> =>
        launch({ accepted, request, inbox, gate: takeOver?.gate(accepted) });

      /** Nothing while the turn is open. */
      const endOf = Effect.fnUntraced(function* (runId: string) {
        const here = active.get(runId);
        const result = here && (yield* here.result);
        if (result) return { result };
        if (takeOver?.isFollowed(runId) || (yield* inbox.letter(runId))) return undefined;
        return { result: yield* inbox.result(runId) };
      });

      const abort = (turns: ReadonlyArray<Active>): Effect.Effect<ReadonlyArray<string>> => {
        for (const { stop } of turns) stop(ABORTED);
        return Effect.map(
          Effect.forEach(turns, ({ result }) => result),
          (results) => results.flatMap((result) => result?.runId ?? []),
        );
      };

      const resultOf = ({ result }: Active): Effect.Effect<TurnResult, StorageError> =>
        Effect.flatMap(result, (ended) => (ended ? Effect.succeed(ended) : storeLost()));

      const run = Effect.fnUntraced(function* (request: TurnRequest) {
        const accepted = yield* identify(request);
        yield* arrivals.settled(accepted.sessionKey);
        yield* checkRoom(accepted);
        const twin = active.get(accepted.runId);
        if (twin) return yield* resultOf(twin);
        return yield* Effect.acquireUseRelease(launch({ accepted, request }), resultOf, (turn, exit) =>
          Exit.isSuccess(exit) ? Effect.void : abort([turn]),
        );
      });

      const store = Effect.fnUntraced(function* (letter: Letter, also?: ReadonlyArray<Write>) {
        const { accepted } = letter;
        const { runId } = accepted;
        yield* checkRoom(accepted);
        // If the caller is told that the outcome is unknown, the letter may have landed, and is then run like any other.
        const follow = ({ code }: Problem) =>
          Effect.sync(() => code === "storage_outcome_unknown" && takeOver?.letGo(accepted, false));
        if (!active.has(runId) && (yield* Effect.tapError(inbox.add(letter, also), follow))) {
          if (!active.has(runId)) yield* takeUp(letter);
          return { ...accepted, isRepeat: false };
        }
        const first = active.get(runId)?.accepted ?? (yield* inbox.letter(runId))?.accepted;
        const { agentId, sessionKey } = first ?? (yield* inbox.result(runId)) ?? accepted;
        return { ...accepted, ...first, agentId, sessionKey, isRepeat: true };
      });

      const recover = Effect.gen(function* () {
        for (const letter of yield* inbox.all()) if (!active.has(letter.accepted.runId)) yield* takeUp(letter);
      });

      return {
        run: (request) => activity.admit(run(request)),
        submit: (request, also) =>
          activity.admit(
            Effect.flatMap(identify(request), (accepted) =>
              arrivals(accepted.sessionKey, store({ accepted, request }, also?.(accepted))),
            ),
          ),
        wait: (runId) =>
          Effect.map(
            ends.until(runId, () => endOf(runId)),
            ({ result }) => result,
          ),
        stored: (runId) => inbox.result(runId),
        abort: (which) =>
          Effect.suspend(() => Effect.flatMap(arrivals.settled(which.sessionKey), () => abort(matching(which)))),
        active: () => [...active.values()].map(({ accepted }) => accepted),
        compact: (...args) =>
          Effect.flatMap(runtimes.compact(...args), (done) =>
            done ? Effect.succeed(done) : Effect.flatMap(byHost, (compact) => compact(...args)),
          ),
        recover: takeOver
          ? Effect.sync(takeOver.start)
          : Effect.catchAll(activity.admit(recover), (problem) =>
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
