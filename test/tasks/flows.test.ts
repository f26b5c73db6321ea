import { expect, it } from "vitest";
import { Turns } from "../../src/services/turns/turns.js";
import { world } from "../cron/support.js";
import { signal } from "../protocol/support.js";
import { inline } from "../support/host.js";

const DRAFT = { controllerId: "p/review", goal: "Review" };

const hostIn = async ({ host }: any) => {
  let tasks: any;
  const plugin = inline("p", (api) => {
    tasks = api.runtime.tasks;
  });
  const started = await host({ plugins: [plugin] });
  return { ...started, tasks, flows: tasks.managedFlows.bindSession({ sessionKey: "main" }) };
};

it("a flow outlives its host, and moves only from the revision that was read", async () => {
  const shared = await world();
  const first = await hostIn(shared);
  const { flowId } = first.flows.createManaged({ ...DRAFT, stateJson: { step: 1 } });
  first.flows.setWaiting({ flowId, expectedRevision: 0, currentStep: "approval", waitJson: { for: "Ann" } });
  await first.close();

  const { flows, tasks } = await hostIn(shared);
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
  await shared.pass(8 * 86_400_000);
  expect(flows.list()).toEqual([]);
});

it("a session cannot reach another's work, and bad input is refused", async () => {
  const { flows, tasks } = await hostIn(await world());
  const { flowId } = flows.createManaged(DRAFT);
  const other = tasks.managedFlows.bindSession({ sessionKey: "other" });
  expect([other.get(flowId), other.list()]).toEqual([undefined, []]);
  expect(other.finish({ flowId, expectedRevision: 0 })).toEqual({ applied: false, code: "not_found" });
  expect(() => flows.createManaged({ ...DRAFT, stateJson: { n: 1n } })).toThrow("stateJson");
  expect(() => flows.finish({ flowId })).toThrow("expectedRevision");
  expect(() => tasks.runs.fromToolContext({})).toThrow("sessionKey");
});

it("a linked task ends with its turn, and cancelling the flow aborts the others", async () => {
  const hold = signal();
  const shared = await world([
    { text: "Done.", hold },
    { text: "Half", hold: signal() },
  ]);
  const { flows, tasks, use } = await hostIn(shared);
  const { flowId } = flows.createManaged(DRAFT);
  for (const [index, runId] of ["a", "b"].entries()) {
    await use(Turns).submit({ runId, sessionKey: runId, message: "Go" });
    await shared.model.request(index + 1);
    flows.runTask({ flowId, runtime: "subagent", runId, task: "Go", status: "running" });
  }
  hold.resolve();
  await use(Turns).wait("a");
  await shared.adjust(0);
  const runs = tasks.runs.bindSession({ sessionKey: "main" });
  expect(runs.resolve("a")).toMatchObject({ status: "succeeded", terminalSummary: "Done.", flowId });
  expect(await runs.cancel({ taskId: runs.resolve("a").id })).toMatchObject({ found: true, cancelled: false });
  expect(await flows.cancel({ flowId })).toMatchObject({ cancelled: true, flow: { status: "cancelled" } });
  expect((await use(Turns).wait("b")).status).toBe("aborted");
  expect(flows.getTaskSummary(flowId)).toMatchObject({ total: 2, active: 0, byStatus: { cancelled: 1 } });
  expect(flows.runTask({ flowId, runtime: "cli", task: "More" })).toMatchObject({ created: false, found: true });
});
