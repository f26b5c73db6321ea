import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as TestClock from "effect/TestClock";
import pg from "pg";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { storageError } from "../../src/domain/storage/rules.js";
import { Cron } from "../../src/services/cron/cron.js";
import { Suspension } from "../../src/services/gateway/suspension.js";
import { Replicas } from "../../src/services/host/replicas.js";
import { Reporter } from "../../src/services/host/reporter.js";
import { Storage } from "../../src/services/ports/storage.js";
import { SessionStore } from "../../src/services/sessions/session-store.js";
import { Turns } from "../../src/services/turns/turns.js";
import { Workers } from "../../src/services/workers/workers.js";
import { gateway, signal } from "../protocol/support.js";
import { echoTool, refusal, startHost } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { calling, lines, storageCalls, textOf, trusted } from "../turns/support.js";
import { cloud, hangs, pluginOf, profiles } from "../workers/support.js";
import { newDatabase, sql, wireTo } from "./support.js";

const KEY = "agent:main:main";

/**
 * Gateways on one database and one model, which echoes a prompt's last line. It holds the answer to one that starts with
 * "hold" until `release`. Their clocks stand still, so no wait here is ended by a poll on `Clock`.
 */
const group = async (more: any = {}) => {
  const url = await newDatabase();
  const release = signal();
  const said = (request: any): string => textOf(request.messages.at(-1)).split("\n").at(-1) ?? "";
  const model = await scriptedModel(async (request) => {
    if (said(request).startsWith("hold")) await release;
    return said(request) === "tool" ? calling("work") : `re ${said(request)}`;
  });
  const configFor = (storage: object) => ({
    ...model.config,
    gateway: { drainTimeoutMs: 0 },
    ...more,
    agents: { defaults: { ...model.config.agents.defaults, ...more.agents?.defaults } },
    storage,
  });
  const replica = async (given: any = {}, storage = {}) => {
    const wire = await wireTo(url);
    const host = await gateway({ ...given, config: configFor({ url: wire.url, ...storage }) });
    const get = (tag: any): any => Context.get(host.services, tag);
    const turns = get(Turns);
    const told: any[] = [];
    turns.onResult((result) => told.push(result));
    return {
      ...host,
      ...wire,
      get,
      told: () => told.map(({ runId, status, error }) => `${runId} ${error?.code ?? status}`),
      active: () => turns.active().map(({ runId }) => runId),
      submit: (message: string) => host.run(turns.submit({ message, runId: message })) as Promise<any>,
      send: (message: string) => host.run(turns.run({ message, runId: message })) as Promise<any>,
      wait: (runId: string) => host.run(turns.wait(runId)) as Promise<any>,
      isUp: () => get(Replicas).isUp(),
      transcript: async () =>
        lines(
          (await host.run(
            Effect.flatMap(get(SessionStore).get(KEY), (entry) => get(SessionStore).messages(entry)),
          )) as any,
        ),
    };
  };
  return { url, model, replica, configFor, release: release.resolve, asked: () => model.requests.map(said) };
};

/** A plugin, and the way to its `api`. */
const probe = (register: (api: any) => unknown = () => {}) => {
  const seen: any = {};
  seen.plugins = [trusted((api) => void register(Object.assign(seen, { api }).api))];
  return seen;
};

describe("a session", () => {
  it("runs messages in the order of their acknowledgement, whatever the replicas' clocks say", async () => {
    const { replica, release, asked } = await group();
    const [a, b] = [await replica(), await replica()];
    await a.pass(60_000);
    await a.submit("hold");
    for (const [index, one] of [b, a, a, b, a].entries()) await one.submit(`m${index}`);
    await Promise.all(["m5", "m6", "m7"].map(b.submit));
    release();
    expect(await a.wait("m7")).toMatchObject({ status: "ok", text: "re m7" });
    expect(asked()).toEqual(["hold", "m0", "m1", "m2", "m3", "m4", "m5", "m6", "m7"]);
    expect(await b.submit("m1")).toMatchObject({ isRepeat: true });
  });

  it("goes to a replica that waits before it goes to its holder's next turn", async () => {
    const { model, replica, release, asked } = await group();
    const [a, b] = [await replica(), await replica()];
    await expect.poll(() => a.get(Replicas).others().length).toBe(1);
    const busy = ["hold", "a1", "a2"].map(a.send);
    await model.request(1);
    const taken = storageCalls(b.get(Storage));
    const claims: string[] = [];
    const waiting = b.send("b");
    // Its second try follows the holder's answer.
    await expect.poll(() => claims.push(...taken().filter((call) => call === "claim session"))).toBe(2);
    release();
    await Promise.all([...busy, waiting]);
    expect(asked()).toEqual(["hold", "b", "a1", "a2"]);
  });
});

describe("a replica that loses the database", () => {
  it("is taken over by one whose patrol has met a damaged record before", async () => {
    const { model, replica } = await group();
    const [a, b] = [await replica(), await replica()];
    const incident = vi.spyOn(b.get(Reporter), "incident");
    const address = { space: "turns/places", key: "damaged" };
    await b.run(b.get(Storage).commit([{ op: "put", ...address, value: null }]));
    const complaints = async () => {
      await b.run(b.get(Turns).recover);
      return JSON.stringify(incident.mock.calls);
    };
    await expect.poll(complaints).toContain("Waiting turns were not taken up");
    await b.run(b.get(Storage).commit([{ op: "delete", ...address }]));

    for (const message of ["hold", "m1"]) await a.submit(message);
    await model.request(1);
    a.cut();
    expect(await b.wait("m1")).toMatchObject({ status: "ok" });
  });

  it.each(["cut", "stall"])(
    "by a %s stops its turn, and a survivor runs those that waited, once and in order",
    async (fault) => {
      const { model, replica, asked } = await group();
      const [a, b] = [await replica({}, { presenceTimeoutMs: 2_500 }), await replica()];
      for (const message of ["hold", "m1", "m2"]) await a.submit(message);
      await b.submit("m3");
      await model.request(1);
      const late = await replica();
      await late.run(late.get(Turns).run({ sessionKey: "other", message: "other" }));
      expect(late.active()).toEqual([]);

      a[fault]();
      await model.heads[0].closed;
      expect(await b.wait("m3")).toMatchObject({ status: "ok" });
      expect(asked()).toEqual(["hold", "other", "m1", "m2", "m3"]);
      expect([...b.told(), ...late.told()]).toContain("hold turn_interrupted");
      expect(a.told()).toEqual(["hold turn_interrupted"]);

      a.mend();
      await expect.poll(a.told).toEqual(expect.arrayContaining(["m1 ok", "m2 ok"]));
      expect(await a.wait("hold")).toMatchObject({ error: { code: "turn_interrupted" } });
      expect(await a.transcript()).toEqual([
        "user: hold",
        ...["m1", "m2", "m3"].flatMap((m) => [`user: ${m}`, `assistant: re ${m}`]),
      ]);
    },
  );

  it("aborts a tool and a lease, refuses new turns, and goes on alone once it is back", async () => {
    const { replica, asked } = await group();
    const [inTool, inLease] = [signal<AbortSignal>(), signal<any>()];
    const lab = probe();
    const work = echoTool("work", { execute: (_id, _args, abort) => hangs(inTool.resolve(abort)) });
    const a = await replica({ plugins: lab.plugins, tools: [work] });
    const options = { namespace: "n", key: "k", database: { scope: "shared" }, leaseMs: 1000, waitMs: 0 };
    const end = signal();
    const leased = refusal(lab.api.runtime.state.withLease(options, (lease) => inLease.resolve(lease) ?? end));
    const turn = a.send("tool");
    await Promise.all([inTool, inLease]);
    await a.submit("next");

    a.cut();
    expect(await turn).toMatchObject({ error: { code: "storage_claim_lost" } });
    expect([(await inTool).aborted, (await inLease).signal.aborted]).toEqual([true, true]);
    end.resolve();
    expect(await leased).toMatchObject({ code: "PLUGIN_STATE_LEASE_LOST" });
    await expect(a.submit("refused")).rejects.toThrow("unavailable");

    const next = a.wait("next");
    a.mend();
    expect(await next).toMatchObject({ status: "ok" });
    expect(asked()).toEqual(["tool", "next"]);
    expect(a.told()).toEqual(["tool storage_claim_lost", "next ok"]);
  });

  it("ends an application's own run", async () => {
    const { url, configFor } = await group();
    const wire = await wireTo(url);
    const inTool = signal<AbortSignal>();
    const tools = [echoTool("work", { execute: (_id, _args, abort) => hangs(inTool.resolve(abort)) })];
    const host = await startHost({ config: configFor({ url: wire.url }), tools });
    const run = await host.runs.open({ prompt: "Go.", model: { provider: "mock", id: "m1" } });
    const call = refusal(run.callTool("work", {}));
    await inTool;
    wire.cut();
    expect([(await call).code, (await inTool).aborted]).toEqual(["turn_interrupted", true]);
    await run.end({});
  });

  it("stores a sign-in that was renewed meanwhile, once it is back", async () => {
    const { replica } = await group();
    const renewed = signal();
    const refreshOAuth = vi.fn(() => renewed);
    const lab = probe((api) => api.registerProvider({ id: "acme", label: "Acme", auth: [], refreshOAuth }));
    const a = await replica({ plugins: lab.plugins });
    const profiles = { a: { type: "oauth", provider: "acme", access: "first", refresh: "r1", expires: 1 } };
    await a.run(
      a.get(Storage).commit([{ op: "put", space: "auth-profiles", key: "main", value: { version: 1, profiles } }]),
    );
    const asked = lab.api.runtime.modelAuth.resolveApiKeyForProvider({ provider: "acme" });
    await expect.poll(() => refreshOAuth.mock.calls.length).toBe(1);
    a.cut();
    await expect.poll(a.isUp).toBe(false);
    const taken = storageCalls(a.get(Storage));
    renewed.resolve({ access: "second", refresh: "r2", expires: 9e12 });
    await expect.poll(taken).toContain("get auth-profiles");
    a.mend();
    await expect.poll(a.isUp).toBe(true);
    await a.pass(100);
    expect(await asked).toMatchObject({ apiKey: "second" });
    expect(JSON.stringify(await a.run(a.get(Storage).get("auth-profiles", "main")))).toContain('"r2"');
  });

  it("starts no tool after a pause, even before it has heard of its loss", async () => {
    const { url, replica } = await group();
    const [inHook, wake] = [signal(), signal()];
    const execute = vi.fn();
    const lab = probe((api) => api.on("before_tool_call", () => inHook.resolve() ?? wake));
    const a = await replica({ plugins: lab.plugins, tools: [echoTool("work", { execute })] });
    const turn = a.send("tool");
    await inHook;
    await a.pass(1_000);
    await sql(url, "DELETE FROM chela.claims");
    wake.resolve();
    expect(await turn).toMatchObject({ error: { code: "storage_claim_lost" } });
    expect(execute).not.toHaveBeenCalled();
  });

  it.each([
    ["landed", true, "m ok"],
    ["not landed", false, "m turn_interrupted"],
  ])("tells what the store has, when a last commit of unknown outcome has %s", async (_how, lands, outcome) => {
    const { replica, asked } = await group();
    const a = await replica();
    const { commit } = a.get(Storage);
    vi.spyOn(a.get(Storage), "commit").mockImplementation((writes, under) =>
      JSON.stringify(writes).includes("re m")
        ? Effect.zipRight(
            lands ? commit(writes, under) : Effect.void,
            storageError("storage_outcome_unknown", "No answer."),
          )
        : commit(writes, under),
    );
    await a.submit("m");
    const { status, error } = await a.wait("m");
    expect([`m ${error?.code ?? status}`, ...a.told()]).toEqual([outcome, outcome]);
    expect(asked()).toEqual(["m"]);
  });
});

it("hands waiting turns over at a clean stop, to a gateway that is neither suspended nor an application", async () => {
  const { url, model, replica, configFor, asked } = await group();
  const [a, suspended] = [await replica(), await replica()];
  const application = await startHost({ config: configFor({ url }) });
  const { suspensionId }: any = await suspended.run(suspended.get(Suspension).prepare({ requestId: "r" }));
  for (const message of ["hold", "m"]) await a.submit(message);
  await model.request(1);
  await a.close();
  expect(a.told()).toEqual(["hold host_closed"]);
  await expect.poll(() => suspended.get(Replicas).others().length).toBe(1);
  await application.chat.send("other", { sessionKey: "other" });
  expect(asked()).toEqual(["hold", "other"]);
  await suspended.run(suspended.get(Suspension).resume(suspensionId));
  await expect.poll(suspended.told).toEqual(["m ok"]);
});

describe("scheduled work", () => {
  const job = (message: string, everyMs: number) => ({
    name: message,
    schedule: { kind: "every", everyMs },
    payload: { kind: "agentTurn", message },
  });

  it("has a job that one replica added run by another, and its open run closed by the first", async () => {
    const { model, replica, asked } = await group();
    const [a, b] = [await replica(), await replica()];
    const { id }: any = await a.run(a.get(Cron).add(job("hold", 1_000)));
    await b.pass(1_000);
    await model.request(1);
    b.cut();
    await model.heads[0].closed;
    const runs = () => a.run(a.get(Cron).runs(id));
    await expect.poll(runs).toMatchObject([{ errorCode: "turn_interrupted" }]);
    b.mend();
    await expect.poll(b.isUp).toBe(true);
    expect(await b.run(b.get(Cron).runs(id))).toHaveLength(1);
    expect(asked()).toEqual(["hold"]);
  });

  it("runs a due job and a periodic heartbeat once for the group", async () => {
    const { replica, asked } = await group({ agents: { defaults: { heartbeat: { every: "1m", prompt: "beat" } } } });
    const all = [await replica(), await replica(), await replica()];
    const { id }: any = await all[0].run(all[0].get(Cron).add(job("job", 60_000)));
    await Promise.all(all.map(({ pass }) => pass(60_000)));
    await expect.poll(() => all.flatMap(({ told }) => told()).length).toBe(2);
    for (const one of all) await one.run(one.activity.idle);
    expect(asked().toSorted()).toEqual(["beat", "job"]);
    expect(await all[1].run(all[1].get(Cron).runs(id))).toMatchObject([{ status: "ok" }]);
  });

  it("has a wake go on when its replica is lost", async () => {
    const { model, replica } = await group();
    const [a, b] = [await replica(), await replica()];
    await a.run(a.get(Cron).wake({ mode: "now", text: "Tea." }));
    a.cut();
    await expect.poll(() => b.pass(250).then(b.told)).toEqual([expect.stringMatching(/ ok$/)]);
    expect(JSON.stringify(model.requests)).toContain("Tea.");
  });
});

it("has one survivor tell the end of a subagent whose replica is lost", async () => {
  const { model, replica } = await group();
  const ends: string[] = [];
  const labs = [0, 1, 2].map(() => probe((api) => api.on("subagent_ended", ({ outcome }) => void ends.push(outcome))));
  const [a, ...survivors] = await Promise.all(labs.map(({ plugins }) => replica({ plugins })));
  await labs[0].api.runtime.subagent.run({ sessionKey: "agent:main:subagent:s", message: "hold", deliver: true });
  await model.request(1);
  a.cut();
  await expect.poll(() => ends).toEqual(["error"]);
  a.mend();
  await expect.poll(a.isUp).toBe(true);
  await a.send("m");
  for (const one of survivors) await one.run(one.activity.idle);
  expect(ends).toEqual(["error"]);
  expect(JSON.stringify(model.requests[1]).match(/has ended \(error\)/g)).toHaveLength(1);
});

it("stops a worker's step on the replica that is lost, and repeats it on another under the same operation id", async () => {
  const { replica } = await group(profiles());
  const { provider, next, argsOf, machines } = cloud();
  const [a, b] = [await replica({ plugins: [pluginOf(provider)] }), await replica({ plugins: [pluginOf(provider)] })];
  next("provision", hangs);
  const created = refusal(a.run(a.get(Workers).create("dev", "k")));
  await expect.poll(() => argsOf("provision").length).toBe(1);
  a.cut();
  expect((await created).message).toContain("lost its store");
  await expect.poll(() => b.pass(2_000).then(() => b.run(b.get(Workers).list))).toMatchObject([{ state: "ready" }]);
  const [first, second] = argsOf("provision");
  expect([first[2].signal.aborted, second[1], machines.size]).toEqual([true, first[1], 1]);
});

it("asks six lists in each idle round, and 19 statements for an acknowledged one-tool turn in a new session", async () => {
  const { replica } = await group();
  const a = await replica({ tools: [echoTool("work")] });
  // By its end, the looks of the start are over.
  await a.run(a.get(Turns).run({ sessionKey: "other", message: "other" }));
  const query = vi.spyOn(pg.Client.prototype, "query");
  onTestFinished(() => query.mockRestore());
  const statements = () =>
    query.mock.calls
      .map(([{ name }]: any) => name ?? "")
      .filter((name) => /^(get|list|commit|claim|release)/.test(name));
  await expect.poll(() => statements().length).toBeGreaterThanOrEqual(6);
  expect(statements()).toEqual(Array(6).fill(expect.stringMatching(/^list/)));
  query.mockClear();
  await a.submit("tool");
  await a.wait("tool");
  expect(statements()).toHaveLength(19);
});

it("asks for a lease as often after a long wait as a newcomer does", async () => {
  const { replica } = await group();
  const [holder, waiter] = [probe(), probe()];
  await replica({ plugins: holder.plugins });
  const b = await replica({ plugins: waiter.plugins });
  const options = { namespace: "n", key: "k", database: { scope: "shared" }, leaseMs: 1000, waitMs: 60_000 };
  const [inLease, end] = [signal(), signal()];
  const held = holder.api.runtime.state.withLease(options, () => inLease.resolve() ?? end);
  await inLease;
  const waited = waiter.api.runtime.state.withLease(options, async () => "mine");
  for (let round = 1; round <= 6; round++) {
    const next = (await b.now()) + 25;
    await expect.poll(async () => [...((await b.run(TestClock.sleeps())) as Iterable<number>)]).toContain(next);
    if (round === 6) await Promise.all([end.resolve(), held]);
    await b.pass(25);
  }
  expect(await waited).toBe("mine");
});
