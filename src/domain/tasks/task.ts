import type { TaskRecord, TaskRunView, TaskStatus, TaskSummary } from "../contract/tasks.js";
import type { Write } from "../storage/records.js";
import type { TurnResult } from "../turns/turn.js";

/** How long a task or a flow is kept after its end. */
export const KEPT_MS = 7 * 24 * 60 * 60_000;

const MAX_TEXT_LENGTH = 2_000;

export const RUNTIMES = ["subagent", "acp", "cron", "cli"] as const;
const STATUSES = ["queued", "running", "succeeded", "failed", "timed_out", "cancelled", "lost"] as const;

type TaskDraft = Pick<TaskRecord, "runtime" | "ownerKey" | "task"> & Partial<TaskRecord>;
export type TaskAddress = Pick<TaskRecord, "ownerKey" | "taskId">;
export type TaskEnding = Pick<TaskRecord, "status" | "error" | "terminalSummary" | "requesterOrigin">;

/** Records describe work. Its whole text is in a transcript. */
export const excerpt = (text: string): string =>
  text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH - 1).toWellFormed()}…` : text;

export const isActive = ({ status }: TaskRecord): boolean => status === "queued" || status === "running";

export const newTask = (draft: TaskDraft, taskId: string, now: number): TaskRecord => ({
  taskId,
  requesterSessionKey: draft.ownerKey,
  scopeKind: "session",
  status: "running",
  deliveryStatus: "not_applicable",
  notifyPolicy: "silent",
  createdAt: now,
  ...(draft.status !== "queued" && { startedAt: now }),
  lastEventAt: now,
  ...draft,
  task: excerpt(draft.task),
});

const TURN_STATUSES: Record<TurnResult["status"], TaskStatus> = {
  ok: "succeeded",
  error: "failed",
  aborted: "cancelled",
  timeout: "timed_out",
};

export const endingOf = ({ status, error, text }: Pick<TurnResult, "status" | "error" | "text">): TaskEnding => ({
  status: error?.code === "turn_interrupted" ? "lost" : TURN_STATUSES[status],
  ...(error && { error: error.message }),
  ...(text && { terminalSummary: excerpt(text) }),
});

export const endedTask = (task: TaskRecord, ending: TaskEnding, now: number): TaskRecord => ({
  ...task,
  ...ending,
  endedAt: now,
  lastEventAt: now,
  cleanupAfter: now + KEPT_MS,
});

/** A space for each owner, so that no read costs more for what other sessions own. */
export const tasksOf = (ownerKey: string): string => `tasks/${ownerKey}`;

export const putTask = (task: TaskRecord, ifRevision?: number): Write => ({
  op: "put",
  space: tasksOf(task.ownerKey),
  key: task.taskId,
  value: task,
  rank: task.createdAt,
  expiresAtMs: task.cleanupAfter,
  ifRevision,
});

export const viewOfTask = (record: TaskRecord): TaskRunView => {
  const { taskId: id, requesterSessionKey: sessionKey, scopeKind: scope, parentFlowId, task: title, ...rest } = record;
  return { id, sessionKey, scope, title, ...(parentFlowId && { flowId: parentFlowId }), ...rest };
};

export const summaryOf = (tasks: ReadonlyArray<TaskRecord>): TaskSummary => {
  const tally = <Key extends string>(keys: ReadonlyArray<Key>, field: "status" | "runtime") =>
    Object.fromEntries(keys.map((key) => [key, tasks.filter((task) => task[field] === key).length])) as Record<
      Key,
      number
    >;
  const byStatus = tally(STATUSES, "status");
  const active = byStatus.queued + byStatus.running;
  const failures = byStatus.failed + byStatus.timed_out + byStatus.lost;
  const total = tasks.length;
  return { total, active, terminal: total - active, failures, byStatus, byRuntime: tally(RUNTIMES, "runtime") };
};
