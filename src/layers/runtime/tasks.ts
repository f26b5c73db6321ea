import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type {
  FlowChange,
  FlowMove,
  ManagedFlows,
  Promised,
  TaskBinding,
  TaskFlowReads,
  TaskFlowRecord,
  TaskOwner,
  TaskRecord,
  TaskRunReads,
  TasksRuntime,
} from "../../domain/contract/tasks.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { object, optional, string, text } from "../../domain/shape.js";
import { detailOfFlow, flowChange, flowDraft, flowTaskDraft, hasEnded, viewOfFlow } from "../../domain/tasks/flow.js";
import { endingOf, isActive, summaryOf, viewOfTask } from "../../domain/tasks/task.js";
import { sessionFor } from "../../domain/turns/request.js";
import { Tasks } from "../../services/cron/tasks.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Storage } from "../../services/ports/storage.js";
import { Chat } from "../../services/turns/chat.js";
import { Turns } from "../../services/turns/turns.js";
import { ignoreRejection, plainError } from "../bridge/plugin-call.js";
import { OwnedWork } from "../tasks/owned-work.js";
import { checked } from "./arguments.js";

type Step<A> = Effect.Effect<A, Problem>;

/** Each call is written once, and served both at once and as a promise. */
type Steps<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Step<Result>
    : never;
};

const served = <Calls>(steps: object, serve: (step: Step<unknown>) => unknown): Calls =>
  Object.fromEntries(
    Object.entries(steps).map(([name, step]) => [name, (given: unknown) => serve(Effect.suspend(() => step(given)))]),
  ) as Calls;

const asView = (step: Step<TaskRecord | undefined>) => Effect.map(step, (task) => task && viewOfTask(task));

const runReads = (work: OwnedWork): Steps<TaskRunReads> => ({
  get: (id) => asView(work.task(id)),
  list: () => Effect.map(work.tasks(), (tasks) => tasks.map(viewOfTask)),
  findLatest: () => asView(Effect.map(work.tasks(1), ([task]) => task)),
  resolve: (token) => asView(work.taskFor(token)),
});

const withTasks = <A>(
  work: OwnedWork,
  step: Step<TaskFlowRecord | undefined>,
  show: (flow: TaskFlowRecord, tasks: ReadonlyArray<TaskRecord>) => A,
): Step<A | undefined> =>
  Effect.flatMap(step, (flow) =>
    flow ? Effect.map(work.tasksIn(flow), (tasks) => show(flow, tasks)) : Effect.succeed(undefined),
  );

const flowReads = (work: OwnedWork): Steps<TaskFlowReads> => ({
  get: (id) => withTasks(work, work.flow(id), detailOfFlow),
  list: () => Effect.map(work.flows(), (flows) => flows.map(viewOfFlow)),
  findLatest: () => withTasks(work, work.latestFlow(), detailOfFlow),
  resolve: (token) => withTasks(work, work.flowFor(token), detailOfFlow),
  getTaskSummary: (id) => withTasks(work, work.flow(id), (_flow, tasks) => summaryOf(tasks)),
});

const binder = object({ sessionKey: text, agentId: optional(string) });

/** `api.runtime.tasks`. It is the same for every plugin: work belongs to a session. */
export const makeTasksRuntime: Effect.Effect<TasksRuntime, never, HostConfig | RunningHost | Storage | Tasks> =
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const host = yield* RunningHost;
    const tasks = yield* Tasks;
    const clock = yield* Effect.clock;
    const parts = { storage: yield* Storage, tasks, now: () => clock.unsafeCurrentTimeMillis() };

    /** A task that names one of the host's turns ends as that turn does. */
    const follow = (task: TaskRecord, runId: string): void => {
      const ended = Effect.flatMap(Turns, (turns) => turns.wait(runId));
      ignoreRejection(
        host.call(Effect.flatMap(ended, (end) => (end ? Effect.asVoid(tasks.end(task, endingOf(end))) : Effect.void))),
      );
    };

    const managed = (work: OwnedWork): Steps<ManagedFlows> => {
      const mover = (move: FlowMove) => (change: FlowChange) =>
        Effect.andThen(checked("params", flowChange, change), () =>
          Effect.orElseSucceed(work.move(move, change), () => ({ applied: false, code: "persist_failed" }) as const),
        );
      return {
        get: (id) => work.flow(id),
        list: () => Effect.map(work.flows(), (flows) => [...flows]),
        findLatest: () => work.latestFlow(),
        resolve: (token) => work.flowFor(token),
        getTaskSummary: flowReads(work).getTaskSummary,
        createManaged: (draft) => Effect.andThen(checked("params", flowDraft, draft), () => work.create(draft)),
        tryCreateManaged: (draft) =>
          Effect.andThen(checked("params", flowDraft, draft), () =>
            Effect.orElseSucceed(work.create(draft), () => null),
          ),
        setWaiting: mover("setWaiting"),
        resume: mover("resume"),
        finish: mover("finish"),
        fail: mover("fail"),
        requestCancel: mover("requestCancel"),
        runTask: (draft) =>
          checked("params", flowTaskDraft, draft).pipe(
            Effect.andThen(() => work.link(draft)),
            Effect.tap((result) => result.created && draft.runId && follow(result.task, draft.runId)),
          ),
      };
    };

    /** A turn of a host that is no replica cannot be stopped from here, and its task is left to tell the truth. */
    const cancelTask = Effect.fnUntraced(function* (task: TaskRecord) {
      const { runId } = task;
      const isAborted = runId !== undefined && (yield* (yield* Chat).abort({ runId, turnsOnly: true })).length > 0;
      if (!isAborted && !task.parentFlowId) return task;
      return (yield* tasks.end(task, { status: "cancelled" })) ?? task;
    });

    const cancelRun = Effect.fnUntraced(function* (work: OwnedWork, taskId: string) {
      const before = yield* work.task(taskId);
      if (!before) return { found: false, cancelled: false, reason: "The session has no such task." };
      const task = viewOfTask(isActive(before) ? yield* cancelTask(before) : before);
      if (isActive(before) && task.status === "cancelled") return { found: true, cancelled: true, task };
      const reason = task.endedAt === undefined ? "This host is not running the task." : "The task has ended.";
      return { found: true, cancelled: false, reason, task };
    });

    const cancelFlow = Effect.fnUntraced(function* (work: OwnedWork, flowId: string) {
      const flow = yield* work.flow(flowId);
      if (!flow) return { found: false, cancelled: false, reason: "The session has no such flow." };
      if (hasEnded(flow)) return { found: true, cancelled: false, reason: "The flow has ended.", flow };
      yield* work.move("requestCancel", { flowId, cancelRequestedAt: flow.cancelRequestedAt });
      yield* Effect.forEach((yield* work.tasksIn(flow)).filter(isActive), cancelTask);
      const result = yield* work.move("cancel", { flowId });
      const after = result.applied ? result.flow : flow;
      return { found: true, cancelled: result.applied, flow: after, tasks: [...(yield* work.tasksIn(flow))] };
    });

    const binding = <Calls>(callsOn: (work: OwnedWork) => Calls): TaskBinding<Calls> => {
      const bindSession: TaskBinding<Calls>["bindSession"] = (params) => {
        const session = Either.flatMap(checked("params", binder, params), () => sessionFor(config.roster, params));
        const { sessionKey } = Either.getOrThrowWith(session, plainError);
        const owner: TaskOwner = { sessionKey, requesterOrigin: params.requesterOrigin };
        return { ...owner, ...callsOn(new OwnedWork(parts, owner)) };
      };
      return {
        bindSession,
        fromToolContext: ({ sessionKey = "", agentId, deliveryContext }) =>
          bindSession({ sessionKey, agentId, requesterOrigin: deliveryContext }),
      };
    };
    const atOnce = <Calls>(steps: Steps<Calls>): Calls => served(steps, host.callSync);
    const promised = <Calls>(steps: Steps<Calls>): Promised<Calls> => served(steps, host.run);

    const managedFlows: TasksRuntime["managedFlows"] = binding((work) => ({
      ...atOnce<ManagedFlows>(managed(work)),
      cancel: async ({ flowId }) => host.call(cancelFlow(work, flowId)),
    }));
    return {
      runs: binding((work) => ({
        ...atOnce<TaskRunReads>(runReads(work)),
        cancel: async ({ taskId }) => host.call(cancelRun(work, taskId)),
      })),
      flows: binding((work) => atOnce<TaskFlowReads>(flowReads(work))),
      managedFlows,
      flow: managedFlows,
      async: {
        runs: binding((work) => promised<TaskRunReads>(runReads(work))),
        flows: binding((work) => promised<TaskFlowReads>(flowReads(work))),
        managedFlows: binding((work) => promised<ManagedFlows>(managed(work))),
      },
    };
  });
