import { describe, expect, it } from "vitest";
import { RUNS_PER_JOB } from "../../src/layers/cron/job-store.js";
import { hostLayerIn } from "../../src/layers/host.js";
import { Tasks } from "../../src/services/cron/tasks.js";
import { Activity } from "../../src/services/host/activity.js";
import { SessionStore } from "../../src/services/sessions/session-store.js";
import { Turns } from "../../src/services/turns/turns.js";
import { signal } from "../protocol/support.js";
import { refusal } from "../support/host.js";
import { lines, trusted } from "../turns/support.js";
import { after, eventJob, every, HOUR, MINUTE, START, turnJob, world } from "./support.js";

const MAIN = "agent:main:main";

it("an isolated job runs on time, in a fresh session each time, with a task and a history", async () => {
  const { host, pass, model } = await world();
  const { cron, use } = await host();
  const { id } = await cron.add(turnJob(every(HOUR)));
  await pass(HOUR - 1);
  expect(model.requests).toHaveLength(0);
  await pass(1, HOUR);
  expect(model.requests.map(({ messages }) => lines(messages))).toEqual(Array(2).fill(["user: Write the report."]));
  const runs = await cron.runs(id);
  expect(runs).toMatchObject([2, 1].map((n) => ({ status: "ok", summary: "Done.", runAtMs: START + n * HOUR })));
  expect(await use(Tasks).list(MAIN)).toMatchObject(runs.map(({ runId }) => ({ runId, status: "succeeded" })));
  expect(await cron.status()).toEqual({ enabled: true, jobs: 1, nextWakeAtMs: START + 3 * HOUR });
});

it("a named session keeps its history", async () => {
  const { host, pass, model } = await world();
  await (await host()).cron.add(turnJob(every(HOUR), { sessionTarget: "session:diary" }));
  await pass(HOUR, HOUR);
  expect(lines(model.requests[1].messages)).toHaveLength(3);
});

it("a single run is deleted once it succeeds, and kept, disabled, if it fails or is not delivered", async () => {
  const { host, pass } = await world(["Done.", { status: 400 }, "News."]);
  const { cron } = await host();
  await cron.add(turnJob(after(HOUR)));
  await cron.add(turnJob(after(2 * HOUR), { name: "fails" }));
  await cron.add(turnJob(after(3 * HOUR), { name: "unheard", delivery: { mode: "announce" } }));
  await pass(HOUR, HOUR, HOUR, HOUR);
  expect((await cron.list()).map(({ name, enabled }) => `${name} ${enabled}`).sort()).toEqual([
    "fails false",
    "unheard false",
  ]);
  expect(await cron.runs()).toMatchObject([
    { status: "ok", deliveryStatus: "not-delivered", completionStatus: "failed" },
    { status: "error" },
    { status: "ok", completionStatus: "succeeded" },
  ]);
});

it("a failing job backs off, and is disabled at its tenth failure", async () => {
  const { host, pass } = await world(() => ({ status: 400 }));
  const { cron, logs } = await host();
  const { id } = await cron.add(turnJob(every(1000)));
  const pauses = [1, 30, 60, 300, 900, 3600, 3600, 3600, 3600, 3600].map((seconds) => seconds * 1000);
  await pass(...pauses);
  const starts = (await cron.runs(id)).map(({ runAtMs }) => runAtMs).reverse();
  expect(starts.map((at, index) => at - (starts[index - 1] ?? START))).toEqual(pauses);
  expect(await cron.get(id)).toMatchObject({ enabled: false, state: { consecutiveErrors: 10 } });
  expect(logs.filter(({ diagnostic }) => diagnostic?.code === "cron_job_disabled")).toHaveLength(1);
  expect((await cron.update(id, { enabled: true })).state.consecutiveErrors).toBe(0);
});

it("a forced run keeps the next time, and a job never overlaps itself", async () => {
  const hold = signal();
  const { host, adjust, settle, model } = await world(() => ({ text: "Done.", hold }));
  const { cron, use } = await host();
  const { id } = await cron.add(turnJob(every(MINUTE)));
  expect(await cron.run(id, "due")).toMatchObject({ ran: false, reason: "not-due" });
  await settle();
  expect(await cron.run(id, "force")).toMatchObject({ enqueued: true });
  await model.request(1);
  expect((await cron.get(id)).state).toMatchObject({ runningAtMs: START, nextRunAtMs: START + MINUTE });
  await adjust(MINUTE);
  expect(await cron.run(id, "force")).toMatchObject({ reason: "already-running" });
  await cron.remove(id);
  expect(await use(Tasks).list(MAIN)).toMatchObject([{ status: "running" }]);
  hold.resolve();
  await settle();
  expect(await cron.list()).toEqual([]);
  expect(await use(Tasks).list(MAIN)).toMatchObject([{ status: "succeeded" }]);
  expect(model.requests).toHaveLength(1);
});

it("no more turns run at once than the config allows, and reminders do not wait for them", async () => {
  const hold = signal();
  const { host, adjust, settle, model } = await world(() => ({ text: "Done.", hold }));
  const { cron, get } = await host({ config: { cron: { maxConcurrentRuns: 2 } } });
  for (let n = 0; n < 5; n++) await cron.add(turnJob(after(MINUTE)));
  await cron.add(eventJob(after(MINUTE), { wakeMode: "next-heartbeat" }));
  await adjust(MINUTE);
  await model.request(2);
  expect(get(Turns).active()).toHaveLength(2);
  expect(await cron.runs()).toHaveLength(1);
  hold.resolve();
  await settle();
  expect(model.requests).toHaveLength(5);
});

it("a backlog of runs that never wait leaves the event loop its turns", async () => {
  const { host, adjust } = await world();
  const turned = signal();
  let answered = 0;
  const answer = () => {
    if (++answered === 1) setImmediate(() => turned.resolve(answered));
    return { handled: true };
  };
  const { cron } = await host({ plugins: [trusted((api) => api.on("before_agent_reply", answer))] });
  for (let n = 0; n < 40; n++) await cron.add(turnJob(after(MINUTE)));
  await adjust(MINUTE);
  expect(await turned).toBeLessThanOrEqual(8);
});

it("an edit that is based on an old reading is refused, and a declaration key adds one job", async () => {
  const { cron } = await await (await world()).host();
  const declared = turnJob(every(HOUR), { declarationKey: "k" });
  const [first, second] = await Promise.all([cron.add(declared), cron.add({ ...declared, name: "again" })]);
  expect(await cron.list()).toMatchObject([{ id: first.id, name: "again" }]);
  expect(await refusal(cron.update(first.id, {}, first.configRevision))).toMatchObject({ code: "cron_job_changed" });
  await cron.remove(second.id);
  expect((await cron.add(declared)).id).not.toBe(first.id);
});

describe("hosts that share a store", () => {
  it("see each other's jobs, and run each time once", async () => {
    const { host, pass, look, model } = await world();
    const [a, b] = [await host(), await host()];
    for (let n = 0; n < 3; n++) await a.cron.add(turnJob(every(HOUR)));
    await look();
    await pass(HOUR, HOUR);
    expect(model.requests).toHaveLength(6);
    await a.close();
    await look();
    await pass(HOUR);
    expect(await b.cron.runs()).toHaveLength(9);
  });

  it("leave a run alone while its host lives", async () => {
    const hold = signal();
    const { host, adjust, settle, model } = await world(() => ({ text: "Done.", hold }));
    const { id } = await (await host()).cron.add(turnJob(after(0)));
    await model.request(1);
    const { cron } = await host();
    await adjust(0);
    expect(await cron.run(id, "force")).toMatchObject({ reason: "already-running" });
    hold.resolve();
    await settle();
    expect(await cron.runs()).toMatchObject([{ status: "ok" }]);
  });
});

describe("times that were missed while the host was down", () => {
  it.each([
    [false, ["once", "report"]],
    [true, ["once"]],
  ])("make one run; skipMissedJobs: %s", async (skipMissedJobs, names) => {
    const { host, pass } = await world();
    const first = await host();
    const { id } = await first.cron.add(turnJob(every(HOUR)));
    await first.cron.add(turnJob(after(HOUR), { name: "once" }));
    await first.close();
    await pass(5.5 * HOUR);
    const { cron } = await host({ config: { cron: { skipMissedJobs } } });
    await pass(0);
    expect((await cron.runs()).map(({ jobName }) => jobName).sort()).toEqual(names);
    expect((await cron.get(id)).state.nextRunAtMs).toBe(START + 6 * HOUR);
  });
});

it("a run that closing cuts off is recorded, and not repeated", async () => {
  const { host, pass, model } = await world(() => ({ text: "Half", hold: signal() }));
  const first = await host();
  await first.cron.add(turnJob(after(0)));
  await model.request(1);
  await first.close();
  const { cron } = await host();
  await pass(HOUR);
  expect(await cron.runs()).toMatchObject([{ status: "error" }]);
  expect(model.requests).toHaveLength(1);
});

it("nothing runs in a suspended host until it is resumed", async () => {
  const { host, pass, look, model } = await world();
  const { cron, get } = await host();
  await cron.add(turnJob(after(MINUTE)));
  get(Activity).setSuspended(true);
  await pass(HOUR);
  expect(model.requests).toHaveLength(0);
  get(Activity).setSuspended(false);
  await look();
  expect(model.requests).toHaveLength(1);
});

it.each([
  ["a one-shot command's host", { layer: hostLayerIn("tool-discovery") }],
  ["a host whose cron is off", { config: { cron: { enabled: false } } }],
])("nothing runs by itself in %s", async (_name, options) => {
  const { host, pass, look, model } = await world();
  await (await host({ ...options, defaults: { heartbeat: { every: "30m" } } })).cron.add(turnJob(after(MINUTE)));
  await pass(HOUR);
  await look();
  expect(model.requests).toHaveLength(0);
});

it("the history is bounded, and a reminder that nobody reads waits only once", async () => {
  const { host, settle, lastPrompt } = await world();
  const { cron, use } = await host();
  const { id } = await cron.add(eventJob(every(HOUR), { wakeMode: "next-heartbeat" }));
  for (let ran = 0; ran < RUNS_PER_JOB + 5; ) if ((await cron.run(id, "force")).enqueued) ran++;
  await settle();
  expect(await cron.runs(id)).toHaveLength(RUNS_PER_JOB);
  await use(Turns).run({ message: "Hi" });
  expect(lastPrompt()).toBe("user: System: [2030-01-01T00:00:00Z] Water the plants.\n\nHi");
});

it("isolated sessions are deleted once their retention has passed", async () => {
  const { host, pass } = await world();
  const { cron, use } = await host({ config: { cron: { sessionRetention: "90m" } } });
  await cron.add(turnJob(every(HOUR)));
  await pass(HOUR, HOUR, HOUR, HOUR);
  const kept = (await cron.runs()).slice(0, 2).map(({ sessionKey }) => ({ sessionKey }));
  expect(await use(SessionStore).list()).toMatchObject(kept);
});

it("keeps a secret in an answer out of the history and its events", async () => {
  const token = "hush-of-the-config";
  const { host, pass } = await world(() => `It is ${token}.`);
  const { cron, heard } = await host({ config: { gateway: { remote: { token } } } });
  const { id } = await cron.add(turnJob(every(HOUR)));
  await pass(HOUR);
  expect(await cron.runs(id)).toMatchObject([{ summary: "It is ***." }]);
  expect(JSON.stringify(heard("cron"))).toContain("It is ***.");
});
