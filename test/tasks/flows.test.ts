import { expect, it } from "vitest";
import { signal } from "../protocol/support.js";
import { entry, testHost } from "../support/kit.js";

const DRAFT = { controllerId: "p/review", goal: "Review" };

/** `bound` gives the tasks and the main session's flows, as the newest generation has them. */
const start = async (options = {}) => {
  let tasks: any;
  const plugin = entry((api) => {
    tasks = api.runtime.tasks;
  });
  const host = await testHost(plugin, options);
  const bound = () => ({ tasks, flows: tasks.managedFlows.bindSession({ sessionKey: "main" }) });
  return { host, bound, ...bound() };
};

it("a flow outlives its host, and moves only from the revision that was read", async () => {
  const { host, bound, ...first } = await start();
  const { flowId } = first.flows.createManaged({ ...DRAFT, stateJson: { step: 1 } });
  first.flows.setWaiting({ flowId, expectedRevision: 0, currentStep: "approval", waitJson: { for: "Ann" } });
  await host.restart();

  const { flows, tasks } = bound();
  expect(tasks.flows.fromToolContext({ sessionKey: "agent:main:main" }).findLatest()).toMatchObject({
    id: flowId,
    status: "waiting",
    state: { step: 1 },
    wait: { for: "Ann" },
  });
  const later = tasks.async.managedFlows.bindSession({ sessionKey: "main" });
  const both = await Promise.all([1, 2].map(() => later.resume({ flowId, expectedRevision: 1, currentStep: null })));
  expect(both).toMatchObject([{ applied: true }, { code: "revision_conflict", current: { revision: 2 } }]);
  expect(flows.get(flowId)).not.toHaveProperty("currentStep");
  expect(flows.finish({ flowId, expectedRevision: 2 }).flow).toMatchObject({ status: "succeeded", waitJson: null });
  await host.clock.advance(8 * 86_400_000);
  expect(flows.list()).toEqual([]);
});

it("a session cannot reach another's work, and bad input is refused", async () => {
  const { flows, tasks } = await start();
  const { flowId } = flows.createManaged(DRAFT);
  const other = tasks.managedFlows.bindSession({ sessionKey: "other" });
  expect([other.get(flowId), other.list()]).toEqual([undefined, []]);
  expect(other.finish({ flowId, expectedRevision: 0 })).toEqual({ applied: false, code: "not_found" });
  expect(() => flows.createManaged({ ...DRAFT, stateJson: { n: 1n } })).toThrow("stateJson");
  expect(() => flows.finish({ flowId })).toThrow("expectedRevision");
  expect(() => tasks.runs.fromToolContext({})).toThrow("sessionKey");
});

it("a linked task ends with its turn, and cancelling the flow aborts the others", async () => {
  const [hold, asked] = [signal(), [signal(), signal()]];
  const answer = (index: number, when: Promise<unknown>) => () => {
    asked[index].resolve();
    return when.then(() => "Done.");
  };
  const { host, flows, tasks } = await start({ model: [answer(0, hold), answer(1, signal())] });
  const { flowId } = flows.createManaged(DRAFT);
  const ends: Promise<any>[] = [];
  for (const [index, runId] of ["a", "b"].entries()) {
    ends.push(host.chat.send("Go", { runId, sessionKey: runId }).catch((error) => error));
    await asked[index];
    flows.runTask({ flowId, runtime: "subagent", runId, task: "Go", status: "running" });
  }
  hold.resolve();
  await ends[0];
  await host.clock.advance(0);
  const runs = tasks.runs.bindSession({ sessionKey: "main" });
  expect(runs.resolve("a")).toMatchObject({ status: "succeeded", terminalSummary: "Done.", flowId });
  expect(await runs.cancel({ taskId: runs.resolve("a").id })).toMatchObject({ found: true, cancelled: false });
  expect(await flows.cancel({ flowId })).toMatchObject({ cancelled: true, flow: { status: "cancelled" } });
  expect(await ends[1]).toMatchObject({ code: "turn_aborted" });
  expect(flows.getTaskSummary(flowId)).toMatchObject({ total: 2, active: 0, byStatus: { cancelled: 1 } });
  expect(flows.runTask({ flowId, runtime: "cli", task: "More" })).toMatchObject({ created: false, found: true });
});
