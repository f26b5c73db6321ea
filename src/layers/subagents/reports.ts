import * as Effect from "effect/Effect";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { ModelRef } from "../../domain/models/choice.js";
import { endingOf, excerpt } from "../../domain/tasks/task.js";
import type { Accepted, TurnResult } from "../../domain/turns/turn.js";
import { Channels } from "../../services/channels/channels.js";
import { SystemEvents } from "../../services/cron/system-events.js";
import { Tasks } from "../../services/cron/tasks.js";
import { Reporter } from "../../services/host/reporter.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Storage } from "../../services/ports/storage.js";
import { SessionStore } from "../../services/sessions/session-store.js";

/** The runs whose end has yet to be told. */
const OPEN = "subagents/open";

export interface Child extends Accepted {
  readonly requesterSessionKey: string;
  readonly message: string;
  readonly model: ModelRef;
  readonly deliver: boolean;
}

export type ReportNeeds = Channels | HookDecisions | Reporter | SessionStore | Storage | SystemEvents | Tasks;

const contextOf = ({ runId, sessionKey, requesterSessionKey }: Child) => ({
  runId,
  childSessionKey: sessionKey,
  requesterSessionKey,
});

/** Tells plugins, the task ledger and the session that asked how a subagent fares. A failure to tell is only logged. */
export const makeReports = Effect.gen(function* () {
  const channels = yield* Channels;
  const store = yield* SessionStore;
  const hooks = yield* HookDecisions;
  const reporter = yield* Reporter;
  const storage = yield* Storage;
  const systemEvents = yield* SystemEvents;
  const tasks = yield* Tasks;

  const logged = <A>(work: Effect.Effect<A, Problem>): Effect.Effect<A | undefined> =>
    Effect.catchAll(work, (problem) =>
      Effect.sync(() => void reporter.incident({ ...problemOf(problem), level: "error" })),
    );

  const started = (child: Child): Effect.Effect<unknown> => {
    const { runId, agentId, sessionKey: childSessionKey, model, requesterSessionKey: ownerKey } = child;
    const resolved = { resolvedProvider: model.provider, resolvedModel: `${model.provider}/${model.id}` };
    const spawned = { runId, childSessionKey, agentId, mode: "run", threadRequested: false, ...resolved } as const;
    hooks.notify("subagent_spawned", spawned, contextOf(child));
    hooks.notify("subagent_progress", { phase: "started", runId, childSessionKey }, contextOf(child));
    const task = { taskId: runId, runId, ownerKey, childSessionKey, agentId, task: child.message };
    const kept = storage.commit([{ op: "put", space: OPEN, key: runId, value: { ...child, message: "" } }]);
    return logged(Effect.zipRight(kept, tasks.start({ runtime: "subagent", ...task })));
  };

  /** The answer also goes to the requester's chat, or where a plugin says. It gives that route, for the task's record. */
  const deliver = Effect.fnUntraced(function* (child: Child, { status, text, error }: TurnResult) {
    const { runId, ...keys } = contextOf(child);
    const news = `The subagent ${child.sessionKey} has ended (${status}): ${excerpt(error?.message ?? text)}`;
    yield* systemEvents.enqueue({ sessionKey: child.requesterSessionKey, text: news });
    const event = { ...keys, childRunId: runId, spawnMode: "run", expectsCompletionMessage: true };
    const requesterOrigin = (yield* store.get(child.requesterSessionKey))?.deliveryContext;
    const { result } = yield* hooks.run("subagent_delivery_target", { ...event, requesterOrigin }, contextOf(child));
    const origin = result?.origin ?? requesterOrigin;
    if (origin && !error && text) {
      const { channel, to, accountId, threadId } = origin;
      const sessionKey = child.requesterSessionKey;
      yield* logged(channels.announce({ channel, to, accountId, threadId, sessionKey, runId, answer: text }));
    }
    return origin;
  });

  const ended = Effect.fnUntraced(function* (child: Child, result: TurnResult) {
    const { runId, sessionKey } = child;
    const { status, endedAt, error } = result;
    const outcome = status === "aborted" ? "killed" : status;
    hooks.notify(
      "subagent_progress",
      { phase: "ended", runId, childSessionKey: sessionKey, outcome },
      contextOf(child),
    );
    const requesterOrigin = child.deliver ? yield* logged(deliver(child, result)) : undefined;
    const ending = { ...endingOf(result), ...(requesterOrigin && { requesterOrigin }) };
    yield* logged(tasks.end({ ownerKey: child.requesterSessionKey, taskId: runId }, ending));
    yield* logged(storage.commit([{ op: "delete", space: OPEN, key: runId }]));
    const reason = `subagent-${{ ok: "complete", killed: "killed", error: "error", timeout: "error" }[outcome]}`;
    const event = { targetSessionKey: sessionKey, targetKind: "subagent", reason, runId, endedAt, outcome } as const;
    hooks.notify("subagent_ended", { ...event, ...(error && { error: error.message }) }, contextOf(child));
  });

  const deleted = (sessionKey: string): void =>
    hooks.notify(
      "subagent_ended",
      { targetSessionKey: sessionKey, targetKind: "subagent", reason: "session-delete", outcome: "deleted" },
      { childSessionKey: sessionKey },
    );

  const open = Effect.map(logged(storage.list(OPEN)), (found = []) => found.map(({ value }) => value as Child));

  return { started, ended, deleted, open };
});
