import { boundedJsonIssue } from "../bounded-json.js";
import type {
  FlowDraft,
  FlowFields,
  FlowMove,
  TaskFlowDetail,
  TaskFlowRecord,
  TaskFlowView,
  TaskOwner,
  TaskRecord,
} from "../contract/tasks.js";
import { number, object, oneOf, optional, type Shape, string, text } from "../shape.js";
import type { Write } from "../storage/records.js";
import { KEPT_MS, RUNTIMES, summaryOf, viewOfTask } from "./task.js";

const ENDED = ["succeeded", "failed", "cancelled", "lost"];

const fields = {
  status: optional(oneOf("queued", "running", "waiting", "blocked", ...ENDED)),
  currentStep: optional(string),
  stateJson: optional(boundedJsonIssue),
  waitJson: optional(boundedJsonIssue),
  blockedTaskId: optional(string),
  blockedSummary: optional(string),
  cancelRequestedAt: optional(number),
  updatedAt: optional(number),
  endedAt: optional(number),
};

export const flowDraft: Shape = object({ ...fields, controllerId: text, goal: text, createdAt: optional(number) });
export const flowChange: Shape = object({ ...fields, flowId: string, expectedRevision: number });
export const flowTaskDraft: Shape = object({
  flowId: string,
  runtime: oneOf(...RUNTIMES),
  task: text,
  runId: optional(string),
  status: optional(oneOf("queued", "running")),
});

export const hasEnded = ({ status }: TaskFlowRecord): boolean => ENDED.includes(status);

/** `null` is a value of the two JSON members, and clears any other. */
const withFields = (flow: TaskFlowRecord, change: FlowFields): TaskFlowRecord => {
  const given = Object.entries(change).filter(([key, value]) => key in fields && value !== undefined);
  const members = Object.entries({ ...flow, ...Object.fromEntries(given) });
  return Object.fromEntries(members.filter(([key, value]) => value !== null || key.endsWith("Json"))) as never;
};

export const newFlow = (owner: TaskOwner, draft: FlowDraft, flowId: string, now: number): TaskFlowRecord => {
  const { controllerId, goal, notifyPolicy = "done_only", status } = draft;
  const createdAt = Math.trunc(draft.createdAt ?? now);
  const { sessionKey: ownerKey, requesterOrigin } = owner;
  const basis = { flowId, ownerKey, ...(requesterOrigin && { requesterOrigin }), controllerId, goal, notifyPolicy };
  return withFields(
    { ...basis, syncMode: "managed", revision: 0, status: "queued", createdAt, updatedAt: createdAt },
    { ...draft, status: status ?? undefined },
  );
};

const UNBLOCKED = { blockedTaskId: null, blockedSummary: null } as const;

const moves: Record<FlowMove | "cancel", (change: FlowFields, now: number) => FlowFields> = {
  setWaiting: ({ blockedTaskId, blockedSummary }) => ({
    status: blockedTaskId || blockedSummary ? "blocked" : "waiting",
    endedAt: null,
  }),
  resume: ({ status }) => ({
    ...UNBLOCKED,
    status: status === "running" ? status : "queued",
    waitJson: null,
    endedAt: null,
  }),
  finish: ({ endedAt }, now) => ({ ...UNBLOCKED, status: "succeeded", waitJson: null, endedAt: endedAt ?? now }),
  fail: ({ endedAt }, now) => ({ status: "failed", waitJson: null, endedAt: endedAt ?? now }),
  requestCancel: ({ cancelRequestedAt }, now) => ({ status: undefined, cancelRequestedAt: cancelRequestedAt ?? now }),
  cancel: (_change, now) => ({ ...UNBLOCKED, status: "cancelled", waitJson: null, endedAt: now }),
};

export const moved = (
  flow: TaskFlowRecord,
  move: keyof typeof moves,
  change: FlowFields,
  now: number,
): TaskFlowRecord =>
  withFields(
    { ...flow, revision: flow.revision + 1 },
    { ...change, ...moves[move](change, now), updatedAt: change.updatedAt ?? now },
  );

export const flowsOf = (ownerKey: string): string => `flows/${ownerKey}`;

export const putFlow = (flow: TaskFlowRecord, now: number, ifRevision?: number): Write => ({
  op: "put",
  space: flowsOf(flow.ownerKey),
  key: flow.flowId,
  value: flow,
  rank: flow.createdAt,
  expiresAtMs: hasEnded(flow) ? now + KEPT_MS : undefined,
  ifRevision,
});

export const viewOfFlow = (flow: TaskFlowRecord): TaskFlowView => {
  const { flowId: id, ownerKey, requesterOrigin, status, notifyPolicy, goal, currentStep } = flow;
  const { cancelRequestedAt, createdAt, updatedAt, endedAt } = flow;
  const times = { cancelRequestedAt, createdAt, updatedAt, endedAt };
  return { id, ownerKey, requesterOrigin, status, notifyPolicy, goal, currentStep, ...times };
};

export const detailOfFlow = (flow: TaskFlowRecord, tasks: ReadonlyArray<TaskRecord>): TaskFlowDetail => {
  const { stateJson: state, waitJson: wait, blockedTaskId: taskId, blockedSummary: summary } = flow;
  const blocked = (taskId || summary) && { blocked: { taskId, summary } };
  return { ...viewOfFlow(flow), state, wait, ...blocked, tasks: tasks.map(viewOfTask), taskSummary: summaryOf(tasks) };
};
