import type { JsonValue, Open, OpenClawConfig } from "./values.js";

export type TaskRuntime = "subagent" | "acp" | "cron" | "cli";
export type TaskStatus = "queued" | "running" | "succeeded" | "failed" | "timed_out" | "cancelled" | "lost";
export type TaskFlowStatus = Exclude<TaskStatus, "timed_out"> | "waiting" | "blocked";
export type TaskNotifyPolicy = "done_only" | "state_changes" | "silent";

/** One piece of background work. It belongs to the session `ownerKey`. */
export interface TaskRecord {
  taskId: string;
  runtime: TaskRuntime;
  /** For a scheduled turn, its job's id. */
  sourceId?: string;
  requesterSessionKey: string;
  ownerKey: string;
  scopeKind: "session" | "system";
  childSessionKey?: string;
  parentFlowId?: string;
  parentTaskId?: string;
  agentId?: string;
  runId?: string;
  label?: string;
  task: string;
  status: TaskStatus;
  deliveryStatus: string;
  notifyPolicy: TaskNotifyPolicy;
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  lastEventAt?: number;
  cleanupAfter?: number;
  error?: string;
  progressSummary?: string;
  terminalSummary?: string;
  /** Where a plugin has said that news of its end should go. */
  requesterOrigin?: Open;
}

export interface TaskRunView
  extends Omit<TaskRecord, "taskId" | "requesterSessionKey" | "scopeKind" | "parentFlowId" | "task"> {
  id: string;
  sessionKey: string;
  scope: TaskRecord["scopeKind"];
  flowId?: string;
  title: string;
}

export interface TaskSummary {
  total: number;
  active: number;
  terminal: number;
  failures: number;
  byStatus: Record<TaskStatus, number>;
  byRuntime: Record<TaskRuntime, number>;
}

interface FlowBasis {
  ownerKey: string;
  requesterOrigin?: Open;
  status: TaskFlowStatus;
  notifyPolicy: TaskNotifyPolicy;
  goal: string;
  currentStep?: string;
  cancelRequestedAt?: number;
  createdAt: number;
  updatedAt: number;
  endedAt?: number;
}

/** The durable state of work that takes several steps. Its controller, a plugin, moves it on. */
export interface TaskFlowRecord extends FlowBasis {
  flowId: string;
  syncMode: "managed";
  controllerId: string;
  revision: number;
  blockedTaskId?: string;
  blockedSummary?: string;
  stateJson?: JsonValue;
  waitJson?: JsonValue;
}

export interface TaskFlowView extends FlowBasis {
  id: string;
}

export interface TaskFlowDetail extends TaskFlowView {
  state?: JsonValue;
  wait?: JsonValue;
  blocked?: { taskId?: string; summary?: string };
  tasks: TaskRunView[];
  taskSummary: TaskSummary;
}

/** A member that is left out stays as it is, and `null` clears it. */
export interface FlowFields {
  status?: TaskFlowStatus;
  currentStep?: string | null;
  stateJson?: JsonValue;
  waitJson?: JsonValue;
  blockedTaskId?: string | null;
  blockedSummary?: string | null;
  cancelRequestedAt?: number | null;
  updatedAt?: number;
  endedAt?: number | null;
}

export type FlowDraft = FlowFields & {
  controllerId: string;
  goal: string;
  notifyPolicy?: TaskNotifyPolicy;
  createdAt?: number;
};

export type FlowChange = FlowFields & { flowId: string; expectedRevision: number };

export type FlowMove = "setWaiting" | "resume" | "finish" | "fail" | "requestCancel";

export type FlowChangeResult =
  | { applied: true; flow: TaskFlowRecord }
  | { applied: false; code: "not_found" | "revision_conflict" | "persist_failed"; current?: TaskFlowRecord };

export type FlowTaskDraft = Pick<TaskRecord, "runtime" | "task"> &
  Partial<Omit<TaskRecord, "status" | "progressSummary">> & {
    flowId: string;
    status?: "queued" | "running";
    progressSummary?: string | null;
  };

export type FlowTaskResult =
  | { created: true; flow: TaskFlowRecord; task: TaskRecord }
  | { created: false; reason: string; found: boolean; flow?: TaskFlowRecord };

export interface CancelResult {
  found: boolean;
  cancelled: boolean;
  reason?: string;
}

interface Reads<Detail, Item = Detail> {
  get(id: string): Detail | undefined;
  /** The newest first. */
  list(): Item[];
  findLatest(): Detail | undefined;
  resolve(token: string): Detail | undefined;
}

export type TaskRunReads = Reads<TaskRunView>;

export interface TaskFlowReads extends Reads<TaskFlowDetail, TaskFlowView> {
  getTaskSummary(flowId: string): TaskSummary | undefined;
}

export interface ManagedFlows
  extends Reads<TaskFlowRecord>,
    Record<FlowMove, (change: FlowChange) => FlowChangeResult> {
  getTaskSummary(flowId: string): TaskSummary | undefined;
  createManaged(draft: FlowDraft): TaskFlowRecord;
  /** `null` if the flow cannot be stored. */
  tryCreateManaged(draft: FlowDraft): TaskFlowRecord | null;
  /** Records work that the plugin has started, as a part of the flow. It starts nothing. */
  runTask(draft: FlowTaskDraft): FlowTaskResult;
}

export type Promised<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Result>
    : never;
};

export interface TaskOwner {
  sessionKey: string;
  requesterOrigin?: Open;
}

/** Gives `Calls` over what one session owns. */
export interface TaskBinding<Calls> {
  bindSession(params: TaskOwner & { agentId?: string }): Readonly<TaskOwner> & Calls;
  fromToolContext(context: {
    sessionKey?: string;
    agentId?: string;
    deliveryContext?: Open;
  }): Readonly<TaskOwner> & Calls;
}

type ManagedFlowBinding = TaskBinding<
  ManagedFlows & {
    cancel(params: {
      flowId: string;
      cfg?: OpenClawConfig;
    }): Promise<CancelResult & { flow?: TaskFlowRecord; tasks?: TaskRecord[] }>;
  }
>;

/** `api.runtime.tasks`. */
export interface TasksRuntime {
  runs: TaskBinding<
    TaskRunReads & {
      cancel(params: { taskId: string; cfg?: OpenClawConfig }): Promise<CancelResult & { task?: TaskRunView }>;
    }
  >;
  flows: TaskBinding<TaskFlowReads>;
  managedFlows: ManagedFlowBinding;
  /** @deprecated Use `managedFlows`. */
  flow: ManagedFlowBinding;
  async: {
    runs: TaskBinding<Promised<TaskRunReads>>;
    flows: TaskBinding<Promised<TaskFlowReads>>;
    managedFlows: TaskBinding<Promised<ManagedFlows>>;
  };
}
