import * as Effect from "effect/Effect";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { ModelRef } from "../../domain/models/choice.js";
import type { Claim, Write } from "../../domain/storage/records.js";
import { endingOf, excerpt, newTask, putTask } from "../../domain/tasks/task.js";
import type { Accepted, TurnResult } from "../../domain/turns/turn.js";
import { Channels } from "../../services/channels/channels.js";
import { SystemEvents } from "../../services/cron/system-events.js";
import { Tasks } from "../../services/cron/tasks.js";
import { Reporter } from "../../services/host/reporter.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Storage } from "../../services/ports/storage.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { confirm, isOutage, untilLost } from "../replicas/fence.js";

/** The runs whose end has yet to be told. */
const OPEN = "subagents/open";

export interface Child extends Accepted {
  readonly requesterSessionKey: string;
  readonly message: string;
  readonly model: ModelRef;
  readonly deliver: boolean;
  /** The replica that began it, which tells its end for as long as it is present. */
  readonly owner?: string;
  /** Its requester has been left the system event. */
  readonly isNoted?: boolean;
}

export type ReportNeeds = Channels | HookDecisions | Reporter | SessionStore | Storage | SystemEvents | Tasks;

const contextOf = ({ runId, sessionKey, requesterSessionKey }: Child) => ({
  runId,
  childSessionKey: sessionKey,
  requesterSessionKey,
});

const putChild = (child: Child): Write => ({
  op: "put",
  space: OPEN,
  key: child.runId,
  value: { ...child, message: "" },
});

/** For the commit that accepts its turn. */
export const opening = (child: Child): ReadonlyArray<Write> => {
  const { runId, agentId, sessionKey: childSessionKey, requesterSessionKey: ownerKey, message: task } = child;
  const draft = { runtime: "subagent", runId, ownerKey, childSessionKey, agentId, task } as const;
  return [putChild(child), putTask(newTask(draft, runId, child.acceptedAt))];
};

/** Tells plugins, the task ledger and the session that asked how a subagent fares. A failure to tell is only logged. */
export const makeReports = Effect.gen(function* () {
  const channels = yield* Channels;
  const store = yield* SessionStore;
  const hooks = yield* HookDecisions;
  const reporter = yield* Reporter;
  const storage = yield* Storage;
  const systemEvents = yield* SystemEvents;
  const tasks = yield* Tasks;

  /** An outage ends the report, which is then made again. */
  const logged = <A>(work: Effect.Effect<A, Problem>): Effect.Effect<A | undefined, Problem> =>
    Effect.catchIf(
      work,
      (problem) => !isOutage(problem),
      (problem) => Effect.sync(() => void reporter.incident({ ...problemOf(problem), level: "error" })),
    );

  const started = (child: Child): void => {
    const { runId, agentId, sessionKey: childSessionKey, model } = child;
    const resolved = { resolvedProvider: model.provider, resolvedModel: `${model.provider}/${model.id}` };
    const spawned = { runId, childSessionKey, agentId, mode: "run", threadRequested: false, ...resolved } as const;
    hooks.notify("subagent_spawned", spawned, contextOf(child));
    hooks.notify("subagent_progress", { phase: "started", runId, childSessionKey }, contextOf(child));
  };

  /** The answer also goes to the requester's chat, or where a plugin says. It gives that route, for the task's record. */
  const deliver = Effect.fnUntraced(function* (child: Child, { status, text, error }: TurnResult, claim?: Claim) {
    const { runId, ...keys } = contextOf(child);
    const news = `The subagent ${child.sessionKey} has ended (${status}): ${excerpt(error?.message ?? text)}`;
    if (!child.isNoted) {
      const note = yield* systemEvents.plan({ sessionKey: child.requesterSessionKey, text: news });
      yield* storage.commit([...note, putChild({ ...child, isNoted: true })], claim);
    }
    const event = { ...keys, childRunId: runId, spawnMode: "run", expectsCompletionMessage: true };
    const requesterOrigin = (yield* store.get(child.requesterSessionKey))?.deliveryContext;
    const { result } = yield* hooks.run("subagent_delivery_target", { ...event, requesterOrigin }, contextOf(child));
    const origin = result?.origin ?? requesterOrigin;
    if (origin && !error && text) {
      const { channel, to, accountId, threadId } = origin;
      const sessionKey = child.requesterSessionKey;
      if (claim) yield* confirm(storage, claim);
      yield* logged(channels.announce({ channel, to, accountId, threadId, sessionKey, runId, answer: text }));
    }
    return origin;
  });

  const report = Effect.fnUntraced(function* (child: Child, result: TurnResult, claim?: Claim) {
    const { runId, sessionKey } = child;
    const { status, endedAt, error } = result;
    const outcome = status === "aborted" ? "killed" : status;
    hooks.notify(
      "subagent_progress",
      { phase: "ended", runId, childSessionKey: sessionKey, outcome },
      contextOf(child),
    );
    const requesterOrigin = child.deliver ? yield* logged(deliver(child, result, claim)) : undefined;
    const ending = { ...endingOf(result), ...(requesterOrigin && { requesterOrigin }) };
    yield* logged(tasks.end({ ownerKey: child.requesterSessionKey, taskId: runId }, ending, claim));
    yield* logged(storage.commit([{ op: "delete", space: OPEN, key: runId }], claim));
    const reason = `subagent-${{ ok: "complete", killed: "killed", error: "error", timeout: "error" }[outcome]}`;
    const event = { targetSessionKey: sessionKey, targetKind: "subagent", reason, runId, endedAt, outcome } as const;
    hooks.notify("subagent_ended", { ...event, ...(error && { error: error.message }) }, contextOf(child));
  });

  /** False if it is another replica that tells the end. */
  const ended = (child: Child, result: TurnResult): Effect.Effect<boolean, Problem> =>
    Effect.gen(function* () {
      if (!storage.link) return yield* Effect.as(report(child, result), true);
      const claim = yield* storage.claim(`subagent ${child.runId}`);
      const found = claim && (yield* storage.get(OPEN, child.runId));
      if (found) yield* report(found.value as Child, result, claim);
      return found !== undefined;
    }).pipe(Effect.scoped, untilLost(storage));

  const deleted = (sessionKey: string): void =>
    hooks.notify(
      "subagent_ended",
      { targetSessionKey: sessionKey, targetKind: "subagent", reason: "session-delete", outcome: "deleted" },
      { childSessionKey: sessionKey },
    );

  const open = Effect.map(logged(storage.list(OPEN)), (found = []) => found.map(({ value }) => value as Child));

  return { started, ended, deleted, open };
});
