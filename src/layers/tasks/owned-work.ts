import * as Effect from "effect/Effect";
import type {
  FlowChangeResult,
  FlowDraft,
  FlowFields,
  FlowMove,
  FlowTaskDraft,
  FlowTaskResult,
  TaskFlowRecord,
  TaskOwner,
  TaskRecord,
} from "../../domain/contract/tasks.js";
import type { StorageError, Stored } from "../../domain/storage/records.js";
import { flowsOf, hasEnded, moved, newFlow, putFlow } from "../../domain/tasks/flow.js";
import { newTask, putTask, tasksOf } from "../../domain/tasks/task.js";
import type { Tasks } from "../../services/cron/tasks.js";
import type { Storage } from "../../services/ports/storage.js";

type Step<A> = Effect.Effect<A, StorageError>;

interface WorkParts {
  readonly storage: Storage["Type"];
  readonly tasks: Tasks["Type"];
  readonly now: () => number;
}

/** The tasks and flows of one session. It cannot reach another's. */
export class OwnedWork {
  constructor(
    private readonly parts: WorkParts,
    private readonly owner: TaskOwner,
  ) {}

  task(taskId: string): Step<TaskRecord | undefined> {
    return this.parts.tasks.get({ ownerKey: this.owner.sessionKey, taskId: String(taskId) });
  }

  tasks(limit?: number): Step<ReadonlyArray<TaskRecord>> {
    return this.parts.tasks.list(this.owner.sessionKey, limit);
  }

  /** By its id, else its run's, else the newest of a session. */
  taskFor(token: string): Step<TaskRecord | undefined> {
    return Effect.map(
      this.tasks(),
      (all) =>
        all.find(({ taskId, runId }) => token === taskId || token === runId) ??
        all.find(({ ownerKey, childSessionKey }) => token === ownerKey || token === childSessionKey),
    );
  }

  tasksIn({ flowId }: TaskFlowRecord): Step<ReadonlyArray<TaskRecord>> {
    return Effect.map(this.tasks(), (all) => all.filter(({ parentFlowId }) => parentFlowId === flowId));
  }

  flow(flowId: string): Step<TaskFlowRecord | undefined> {
    return Effect.map(this.stored(flowId), (found) => found?.value);
  }

  flows(limit?: number): Step<ReadonlyArray<TaskFlowRecord>> {
    const query = { orderBy: "rank", descending: true, limit } as const;
    return Effect.map(this.parts.storage.list(flowsOf(this.owner.sessionKey), query), (found) =>
      found.map(({ value }) => value as TaskFlowRecord),
    );
  }

  latestFlow(): Step<TaskFlowRecord | undefined> {
    return Effect.map(this.flows(1), ([flow]) => flow);
  }

  /** By its id, or the newest by the session's key. */
  flowFor(token: string): Step<TaskFlowRecord | undefined> {
    return token === this.owner.sessionKey ? this.latestFlow() : this.flow(token);
  }

  create(draft: FlowDraft): Step<TaskFlowRecord> {
    const now = this.parts.now();
    const flow = newFlow(this.owner, draft, crypto.randomUUID(), now);
    return Effect.as(this.parts.storage.commit([putFlow(flow, now)]), flow);
  }

  /** Without an `expectedRevision`, it moves the flow as it finds it. */
  move(
    move: FlowMove | "cancel",
    change: FlowFields & { readonly flowId: string; readonly expectedRevision?: number },
  ): Step<FlowChangeResult> {
    const { storage, now } = this.parts;
    return Effect.gen(this, function* () {
      while (true) {
        const found = yield* this.stored(change.flowId);
        if (!found) return { applied: false, code: "not_found" };
        const current = found.value;
        if ((change.expectedRevision ?? current.revision) !== current.revision) {
          return { applied: false, code: "revision_conflict", current };
        }
        const flow = moved(current, move, change, now());
        if (yield* storage.commit([putFlow(flow, now(), found.revision)])) return { applied: true, flow };
      }
    });
  }

  /** A run that has a task already, as a subagent's has, keeps it. */
  link({ flowId, progressSummary, ...draft }: FlowTaskDraft): Step<FlowTaskResult> {
    const { storage, now } = this.parts;
    const ownerKey = this.owner.sessionKey;
    return Effect.gen(this, function* () {
      while (true) {
        const found = yield* this.stored(flowId);
        if (!found) return { created: false, found: false, reason: "The session has no such flow." };
        const flow = found.value;
        if (hasEnded(flow) || flow.cancelRequestedAt !== undefined) {
          return { created: false, found: true, flow, reason: "The flow has ended, or is being cancelled." };
        }
        const known = (yield* storage.list(tasksOf(ownerKey))) as ReadonlyArray<Stored<TaskRecord>>;
        const twin = known.find(({ value }) => draft.runId && value.runId === draft.runId);
        const { runtime, task: title, sourceId, childSessionKey, parentTaskId, agentId, runId, label } = draft;
        const about = { sourceId, childSessionKey, parentTaskId, agentId, runId, label };
        const state = { status: draft.status ?? "queued", progressSummary: progressSummary ?? undefined };
        const fresh = newTask({ ownerKey, runtime, task: title, ...about, ...state }, crypto.randomUUID(), now());
        const task = { ...(twin?.value ?? fresh), parentFlowId: flowId };
        // The flow is written too, so that a task cannot join it just as it is cancelled.
        const writes = [putTask(task, twin?.revision), putFlow(flow, now(), found.revision)];
        if (yield* storage.commit(writes)) return { created: true, flow, task };
      }
    });
  }

  private stored(flowId: string): Step<Stored<TaskFlowRecord> | undefined> {
    const found = this.parts.storage.get(flowsOf(this.owner.sessionKey), String(flowId));
    return found as Step<Stored<TaskFlowRecord> | undefined>;
  }
}
