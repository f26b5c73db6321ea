import { expect, it } from "vitest";
import { hostLayerIn } from "../../src/layers/host.js";
import { SessionEnds } from "../../src/services/sessions/session-ends.js";
import { Sessions } from "../../src/services/sessions/sessions.js";
import { connect, gateway } from "../protocol/support.js";
import { inline } from "../support/host.js";
import { trusted } from "../turns/support.js";
import { after, eventJob, every, HOUR, MINUTE, START, turnJob, world } from "./support.js";

it("cron_reconciled fires at start-up and when the scheduler is replaced, and not for a plugin's reload", async () => {
  const { host, pass } = await world();
  const calls: any[] = [];
  const plugin = inline("p", (api) =>
    api.on("cron_reconciled", (event, ctx) => void calls.push({ event, signal: ctx.abortSignal, ctx })),
  );
  const { serve, reload, close } = await host({ plugins: [plugin], layer: hostLayerIn("full") });
  await serve();
  await pass(0);
  await reload({}, "p");
  expect(calls.map(({ signal }) => signal.aborted)).toEqual([false]);
  await reload({ cron: { enabled: false } });
  await pass(0);
  expect(calls.map(({ event }) => event)).toEqual([
    { reason: "startup", enabled: true },
    { reason: "reload", enabled: false },
  ]);
  expect(calls[0].ctx.port).toBe(4321);
  expect(await Promise.all(calls.map(({ ctx }) => ctx.getCron().isEnabled()))).toEqual([true, false]);
  expect(calls.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  await close();
  expect(calls[1].signal.aborted).toBe(true);
});

it("a service and gateway_start manage jobs, and cron_changed follows each commit", async () => {
  const { host, pass } = await world();
  const changes: any[] = [];
  let cron: any;
  const plugin = inline("p", (api) => {
    api.registerService({ id: "s", start: (ctx) => ctx.getCron().add(turnJob(after(1000))) });
    api.on("gateway_start", (_event, ctx) => {
      cron = ctx.getCron();
    });
    api.on("cron_changed", (event) => void changes.push(event));
  });
  await (await host({ plugins: [plugin] })).serve();
  const [{ id }] = await cron.list();
  await cron.update(id, { enabled: false });
  expect([await cron.list(), await cron.list({ includeDisabled: true })]).toMatchObject([[], [{ id }]]);
  await cron.update(id, { enabled: true });
  await pass(1000);
  expect(changes.map(({ action }) => action).join(" ")).toBe(
    "added updated scheduled updated scheduled started finished removed",
  );
  expect(changes[2]).not.toHaveProperty("nextRunAtMs");
  expect(changes[4].nextRunAtMs).toBe(START + 1000);
  expect(changes[6]).toMatchObject({ status: "ok", summary: "Done." });
  expect(changes[7]).toMatchObject({ jobId: id, job: { id, name: "report" } });
  await expect(cron.add({})).rejects.toMatchObject({ code: "cron_job_invalid" });
});

it("cron_changed tells of a removal with the deleted job, and with no next wake", async () => {
  const { host, pass } = await world();
  const changes: any[] = [];
  const plugin = inline("p", (api) => {
    api.on("cron_changed", (event) => void changes.push(event));
    api.on("gateway_start", async (_event, ctx) => {
      const { id } = await ctx.getCron().add(turnJob(after(HOUR)));
      await ctx.getCron().remove(id);
    });
  });
  await (await host({ plugins: [plugin] })).serve();
  await pass(0);
  expect(changes).toMatchObject([
    { action: "added", nextRunAtMs: START + HOUR },
    { action: "removed", job: { id: changes[0].jobId, name: "report" } },
  ]);
  expect(changes[1]).not.toHaveProperty("nextRunAtMs");
});

const schedulers = async () => {
  const made = await world();
  const apis: any = {};
  const keep = (api) => Object.assign(apis, { [api.id]: api });
  const host = await made.host({ plugins: [trusted(keep, "a"), trusted(keep, "b"), inline("outside", keep)] });
  const schedule = (id: string, more: object) =>
    apis[id].session.workflow.scheduleSessionTurn({ sessionKey: "main", message: "Follow up.", ...more });
  return { ...made, ...host, apis, schedule };
};

it("a bundled plugin schedules a session's turn, which has a task from when it starts", async () => {
  const { apis, schedule, cron, pass, lastPrompt } = await schedulers();
  const handle = await schedule("a", { delayMs: MINUTE, tag: "t", name: "n" });
  expect(handle).toMatchObject({ pluginId: "a", sessionKey: "agent:main:main", kind: "session-turn" });
  expect((await cron.get(handle.id)).name).toBe("plugin:a:tag:t:agent:main:main:n");
  const tasks = apis.a.runtime.tasks.runs.bindSession({ sessionKey: "main" });
  expect(tasks.list()).toEqual([]);
  await pass(MINUTE);
  expect(lastPrompt()).toBe("user: Follow up.");
  expect(tasks.list()).toMatchObject([{ runtime: "cron", sourceId: handle.id, status: "succeeded" }]);
  expect(await cron.list()).toEqual([]);
});

it("others may not, and a bad request schedules nothing", async () => {
  const { schedule, cron, logs } = await schedulers();
  expect(await schedule("outside", { delayMs: 1 })).toBeUndefined();
  const bad = [
    {},
    { delayMs: -1 },
    { at: "soon" },
    { delayMs: 1, tag: "a:b" },
    { cron: "@daily", deleteAfterRun: true },
  ];
  for (const more of bad) expect(await schedule("a", more)).toBeUndefined();
  expect(await cron.list()).toEqual([]);
  expect(logs.filter(({ diagnostic }) => diagnostic?.registration === "scheduleSessionTurn()")).toHaveLength(6);
});

it("scheduled turns go by their own plugin's tag, with their session, and with their plugin", async () => {
  const { apis, schedule, cron, use, reload, settle } = await schedulers();
  const turn = { cron: "@daily", tag: "t" };
  for (const id of ["a", "b"]) for (const sessionKey of ["main", "other"]) await schedule(id, { ...turn, sessionKey });
  const left = async () => (await cron.list()).map(({ name }) => name.split(":")).map((at) => `${at[1]} ${at[6]}`);
  expect(await apis.a.unscheduleSessionTurnsByTag({ sessionKey: "main", tag: "t" })).toEqual({ removed: 1, failed: 0 });
  expect((await left()).sort()).toEqual(["a other", "b main", "b other"]);
  await use(Sessions).ensure({ agentId: "main", sessionKey: "agent:main:main" });
  await use(SessionEnds).delete("agent:main:main");
  await settle();
  await reload({ plugins: { entries: { a: { enabled: false } } } });
  expect(await left()).toEqual(["b other"]);
});

it("a client manages jobs over the gateway, and a reader only reads", async () => {
  const served = await gateway();
  const [admin, reader] = [await connect(served), await connect(served, { scopes: ["operator.read"] })];
  const ask = async (method: string, params?: unknown) => (await admin.call(method, params)).payload;
  const { id } = await ask("cron.add", eventJob(every(HOUR), { wakeMode: "next-heartbeat" }));
  await ask("cron.add", turnJob(every(MINUTE), { name: "off", enabled: false }));
  expect((await reader.event("cron")).payload).toMatchObject({ action: "added", jobId: id });
  expect(await ask("cron.list")).toMatchObject({ jobs: [{ id }], total: 1, hasMore: false, nextOffset: null });
  expect(await ask("cron.list", { includeDisabled: true, limit: 1 })).toMatchObject({ total: 2, nextOffset: 1 });
  expect(await ask("cron.update", { jobId: id, patch: { name: "plants" } })).toMatchObject({ name: "plants" });
  const { runId } = await ask("cron.run", { id });
  expect(await ask("cron.runs", { id })).toMatchObject({ entries: [{ runId, status: "ok" }] });
  expect(await ask("wake", { mode: "next-heartbeat", text: "Hello" })).toEqual({ ok: true });
  expect((await reader.call("cron.status")).payload).toMatchObject({ jobs: 2, nextWakeAtMs: HOUR });
  expect((await reader.call("cron.remove", { id })).error.message).toContain("operator.admin");
  expect(await ask("cron.remove", { id })).toEqual({ ok: true, removed: true });
  expect((await admin.call("cron.get", { id })).error.message).toContain("No job has the id");
});

it("the cron methods take OpenClaw's filters and modes, and refuse an id that names nothing", async () => {
  const admin = await connect(await gateway());
  const ask = async (method: string, params?: unknown) => (await admin.call(method, params)).payload;
  const { id } = await ask("cron.add", eventJob(every(HOUR), { wakeMode: "next-heartbeat" }));
  const off = await ask("cron.add", turnJob({ kind: "cron", expr: "0 9 * * *" }, { enabled: false }));
  expect(await ask("cron.run", { id: off.id, mode: "if-enabled" })).toMatchObject({ ran: false, reason: "disabled" });
  expect(await ask("cron.run", { id, mode: "if-enabled" })).toMatchObject({ enqueued: true });
  expect((await ask("cron.runs", { id, statuses: ["ok", "error"] })).total).toBe(1);
  expect((await ask("cron.runs", { id, statuses: ["error"] })).total).toBe(0);

  const list = (params = {}) => ask("cron.list", { enabled: "all", includeDeliveryPreviews: false, ...params });
  expect((await list({ scheduleKind: "cron" })).jobs).toMatchObject([{ id: off.id, effectiveAgentId: "main" }]);
  expect((await list({ lastRunStatus: "ok" })).jobs).toMatchObject([{ id, nextRunAtMs: HOUR }]);
  const { snapshotRevision } = await list();
  expect((await list({ offset: 1 })).snapshotRevision).toBe(snapshotRevision);
  await ask("cron.update", { id, patch: { name: "plants" } });
  expect((await list()).snapshotRevision).not.toBe(snapshotRevision);

  for (const method of ["cron.remove", "cron.run", "cron.runs"]) {
    expect((await admin.call(method, { id: "nope" })).error.details.problem.code).toBe("cron_job_not_found");
  }
});
