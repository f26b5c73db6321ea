import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { StorageError } from "../../domain/storage/records.js";
import { lifecycleEnd } from "../../domain/turns/events.js";
import { NO_USAGE } from "../../domain/turns/messages.js";
import { TIMEOUT_SECONDS } from "../../domain/turns/settings.js";
import { type Accepted, TurnError, type TurnRequest, type TurnResult } from "../../domain/turns/turn.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Storage } from "../../services/ports/storage.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";
import { Models } from "../../services/turns/models.js";
import { type Run, Runs } from "../../services/turns/runs.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import { problemIn } from "../bridge/problem-in.js";
import type { ContextWindow, WindowNeeds } from "../context/window.js";
import { isOutage } from "../replicas/fence.js";
import { Conversation } from "./conversation.js";
import { type Inbox, interrupted, type Progress } from "./inbox.js";
import { type Ledger, type Outcome, Turn } from "./turn.js";

export interface Job {
  readonly accepted: Accepted;
  readonly request: TurnRequest;
  /** Set for a turn that was submitted. */
  readonly inbox?: Inbox;
  /** As for `Sessions.hold`. */
  readonly gate?: Effect.Effect<boolean, StorageError>;
  /** Why it has been told to stop. */
  stoppedBy?: Problem;
  /** Set once it has ended, unless the store was away. */
  isStored?: boolean;
}

export type ConductorNeeds =
  | AgentEvents
  | AgentRuntimes
  | HookDecisions
  | HostConfig
  | Models
  | Plugins
  | WindowNeeds
  | Reporter
  | Runs
  | SessionStore
  | Storage;

const NOTHING: Outcome = {
  text: "",
  payloads: [],
  stopReason: "stop",
  usage: NO_USAGE,
  toolSummary: { calls: 0, failures: 0, tools: [] },
};

const STATUSES: Partial<Record<Problem["code"], TurnResult["status"]>> = {
  turn_aborted: "aborted",
  turn_timeout: "timeout",
};

const timedOut = (ms: number): TurnError =>
  new TurnError({
    code: "turn_timeout",
    message: `The turn did not end in ${ms / 1000} s.`,
    fix: "Give it more time, with its own timeout or agents.defaults.timeoutSeconds.",
  });

const timed = <E>(ms: number, work: Effect.Effect<void, E>): Effect.Effect<void, E | TurnError> =>
  ms > 0 ? Effect.timeoutFail(work, { duration: ms, onTimeout: () => timedOut(ms) }) : work;

/** `Effect.scoped` closes from outside, so each finalizer would work out the difference of the host's whole context. */
const scoped = <A>(work: Effect.Effect<A, never, Scope.Scope>): Effect.Effect<A> =>
  Effect.flatMap(Scope.make(), (scope) =>
    Scope.extend(
      Effect.onExit(work, (exit) => Scope.close(scope, exit)),
      scope,
    ),
  );

/**
 * Takes a turn from waiting for its session to its last event, even if `stopped` ends first. It gives the result, except
 * for a submitted turn whose fate another replica may yet decide: that one has had no last event.
 */
export const makeConductor: Effect.Effect<
  (job: Job, stopped: Effect.Effect<void>) => Effect.Effect<TurnResult | undefined>,
  never,
  ConductorNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const events = yield* AgentEvents;
  const reporter = yield* Reporter;
  const runs = yield* Runs;
  const storage = yield* Storage;
  const windowOpener = yield* onFirstUse(
    () => import("../context/window.js"),
    ({ makeWindowOpener }) => makeWindowOpener,
  );
  const clock = yield* Effect.clock;
  const parts = {
    config,
    reporter,
    hooks: yield* HookDecisions,
    models: yield* Models,
    plugins: yield* Plugins,
    runtimes: yield* AgentRuntimes,
    store: yield* SessionStore,
    now: () => clock.unsafeCurrentTimeMillis(),
  };

  const crashed = (defect: string): Problem => {
    reporter.log({ level: "error", source: "agent", message: `A turn failed: ${defect}` });
    return { code: "turn_failed", message: "The host failed during the turn.", fix: "See the host's log." };
  };

  const resultOf = (
    job: Job,
    startedAt: number,
    outcome: Outcome,
    error: Problem | undefined,
    run?: Run,
  ): TurnResult => {
    const { runId, agentId, sessionKey } = job.accepted;
    const status = error ? (STATUSES[error.code] ?? "error") : "ok";
    return {
      runId,
      agentId,
      sessionKey,
      sessionId: run?.entry.sessionId,
      status,
      ...outcome,
      ...(error && { error, stopReason: error.code === "turn_blocked" ? "blocked" : status }),
      startedAt,
      endedAt: parts.now(),
    };
  };

  const logFailure = ({ runId, sessionKey, status, error }: TurnResult): void => {
    if (!error || status === "aborted" || error.code === "turn_blocked") return;
    reporter.incident({
      ...error,
      level: "error",
      message: `The turn ${runId} of ${sessionKey} failed: ${error.message}`,
    });
  };

  const conclude = (inbox: Inbox, result: TurnResult, progress: Progress): Effect.Effect<TurnResult | undefined> =>
    Effect.catchAll(inbox.conclude(result, progress), (problem) =>
      Effect.sync(() => {
        if (!storage.link || !isOutage(problem)) reporter.incident({ ...problemOf(problem), level: "error" });
        return inbox.kept(result.runId);
      }),
    );

  return (job, stopped) =>
    Effect.uninterruptible(
      Effect.gen(function* () {
        const { accepted, request, inbox } = job;
        const { runId, agentId, sessionKey } = accepted;
        let run: Run | undefined;
        let conversation: Conversation | undefined;
        let window: ContextWindow | undefined;
        let turn: Turn | undefined;
        /** Its result, once that is in the store. */
        let known: TurnResult | undefined;
        let stage: Progress["stage"] = "waiting";
        let startedAt = parts.now();

        const ledgerOf = (opened: Run): Ledger => ({
          begin: Effect.fnUntraced(function* (commit) {
            yield* commit(inbox?.begun(accepted) ?? []);
            stage = "begun";
          }, Effect.uninterruptible),
          complete: Effect.fnUntraced(function* (outcome, commit) {
            const result = resultOf(job, startedAt, outcome, undefined, opened);
            const writes = [...opened.usedUpBy("completion"), ...(inbox?.ended(result) ?? [])];
            stage = "completing";
            if (commit) yield* commit(writes);
            else if (writes.length > 0) yield* storage.commit(writes, opened.claim);
            known = result;
          }, Effect.uninterruptible),
        });

        const work = Effect.gen(function* () {
          run = yield* runs.open({ ...request, runId, agentId, sessionKey }, job.gate);
          startedAt = parts.now();
          // Another host may have taken the turn up, or died in it, while this one waited for the session.
          if (inbox && !(yield* inbox.letter(runId))?.request) {
            known = yield* inbox.result(runId);
            return known ? undefined : yield* new TurnError(interrupted());
          }
          conversation = yield* Conversation.load(parts, run.entry, run.claim);
          window = yield* (yield* windowOpener)(run, conversation, request);
          const { timeoutMs = (config.settings.agents?.defaults?.timeoutSeconds ?? TIMEOUT_SECONDS) * 1000 } = request;
          turn = new Turn(parts, run, conversation, window, { ...request, timeoutMs }, ledgerOf(run));
          yield* timed(timeoutMs, turn.play());
        });

        const exit = yield* Effect.exit(
          Effect.interruptible(Effect.raceFirst(work, Effect.zipRight(stopped, Effect.interrupt))),
        );
        const error =
          Exit.isFailure(exit) && !known ? problemOf(problemIn(exit.cause, crashed, job.stoppedBy)) : undefined;
        if (error && turn) yield* turn.closeOff(error);
        const own = known ?? resultOf(job, startedAt, turn?.outcome() ?? NOTHING, error, run);
        const result = inbox && !known ? yield* conclude(inbox, own, { claim: run?.claim, stage }) : own;

        if (window) yield* window.end(result ?? own);
        if (!result) return undefined;
        job.isStored = !isOutage(error);
        if (!known) logFailure(result);
        if (run) run.end({ ...result, messages: conversation?.messages("plain") ?? [], texts: turn?.texts() ?? [] });
        else events.emit({ runId, agentId, sessionKey, stream: "lifecycle", data: lifecycleEnd(result) });
        return result;
      }).pipe(scoped),
    );
});
