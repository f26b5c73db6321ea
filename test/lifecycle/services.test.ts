import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { deferred, never, throws } from "../hooks/support.js";
import { inline, startHost } from "../support/host.js";
import { answering, journal, liveHost } from "./support.js";

const noting = (note, id: string, members = {}) => ({
  id,
  start: () => note(`start ${id}`),
  stop: () => note(`stop ${id}`),
  ...members,
});

const offering = (id: string, ...services) =>
  inline(id, (api) => {
    for (const service of services) api.registerService(service);
  });

it("starts services in turn before the host is handed over, and stops them in reverse with the same context", async () => {
  const { note, entries } = journal();
  const contexts: any[] = [];
  const slow = {
    id: "a",
    async start(context) {
      contexts.push(context);
      await new Promise(setImmediate);
      note(`start ${this.id}`);
    },
    stop: (context) => contexts.push(context) && note("stop a"),
  };
  const host = await startHost({
    config: { mine: 1 },
    plugins: [offering("p", slow, noting(note, "b")), offering("q", noting(note, "c"), noting(note, "a"))],
  });
  expect(entries).toEqual(["start a", "start b", "start c"]);
  await host.close();
  expect(entries.slice(3)).toEqual(["stop c", "stop b", "stop a"]);
  expect(contexts[1]).toBe(contexts[0]);
  expect(contexts[0]).toMatchObject({ config: { mine: 1 }, stateDir: host.stateDir, workspaceDir: expect.any(String) });
});

it.scoped("goes on to the next service when a start throws and its stop hangs, and may be closed twice", () =>
  Effect.gen(function* () {
    const { note, entries, until } = journal();
    const bad = { id: "bad", start: throws, stop: () => note("stop bad") ?? never() };
    const host = yield* liveHost([offering("p", bad, noting(note, "good"))]);
    yield* until("stop bad");
    expect(host.lifecycle.isStarted()).toBe(false);
    yield* TestClock.adjust(5_000);
    yield* host.lifecycle.started;
    expect(yield* host.diagnostics).toMatchObject([
      { code: "service_failed", pluginId: "p", message: expect.stringMatching(/registerService\(bad\).*boom/) },
    ]);
    yield* Effect.all([host.close(), host.close()], { concurrency: 2 });
    expect(entries).toEqual(["stop bad", "start good", "stop good"]);
  }),
);

it.scoped("gives a start 30 s, and serves calls meanwhile", () =>
  Effect.gen(function* () {
    const { note, entries, until } = journal();
    const stuck = noting(note, "stuck", { start: () => note("start stuck") ?? never() });
    const host = yield* liveHost([
      offering("p", stuck),
      inline("q", (api) => api.registerTool(answering("t", () => 1))),
    ]);
    yield* until("start stuck");
    yield* TestClock.adjust(29_999);
    expect(yield* host.call("t")).toBe(1);
    expect(entries).toEqual(["start stuck"]);
    yield* TestClock.adjust(1);
    yield* host.lifecycle.started;
    expect(entries).toEqual(["start stuck", "stop stuck"]);
    expect((yield* host.diagnostics).at(-1)?.message).toContain("30 s");
  }),
);

it.scoped("closes without waiting for a start, which then gets its stop", () =>
  Effect.gen(function* () {
    const { note, entries, until } = journal();
    const stuck = noting(note, "stuck", { start: () => note("start stuck") ?? never() });
    const host = yield* liveHost([offering("p", stuck, noting(note, "next"))]);
    yield* until("start stuck");
    yield* host.close();
    expect(entries).toEqual(["start stuck", "stop stuck"]);
  }),
);

it.scoped("lets a call finish before its plugin's service stops", () =>
  Effect.gen(function* () {
    const { note, entries, until } = journal();
    const answer = deferred();
    const host = yield* liveHost([
      inline("p", (api) => {
        api.registerService(noting(note, "s"));
        api.registerTool(answering("t", () => note("called") ?? answer.promise.then(() => note("answered"))));
      }),
    ]);
    yield* host.lifecycle.started;
    const call = yield* Effect.fork(host.call("t"));
    yield* until("called");
    const closing = yield* Effect.fork(host.close());
    yield* TestClock.adjust(9_000);
    answer.resolve();
    yield* Fiber.joinAll([call, closing]);
    expect(entries).toEqual(["start s", "called", "answered", "stop s"]);
  }),
);

it("starts a waiting plugin's services before its first call", async () => {
  let started = false;
  const register = (api) => {
    api.registerService({
      id: "s",
      start: async () => (started = await new Promise((done) => setImmediate(done, true))),
    });
    api.registerTool(answering("t", () => started));
  };
  const manifest = { activation: { onStartup: false }, contracts: { tools: ["t"] } };
  const host = await startHost({ plugins: [inline("p", register, manifest)] });
  expect(started).toBe(false);
  const results = await Promise.all([host.tools.invoke("t"), host.tools.invoke("t")]);
  expect(results.map(({ details }) => details)).toEqual([true, true]);
});

describe("a service's context", () => {
  const withContext = (members = {}) =>
    Effect.gen(function* () {
      let context;
      const start = (given) => {
        context = given;
        return (members as any).start?.();
      };
      const host = yield* liveHost([offering("lab", { id: "s", ...members, start })]);
      yield* host.lifecycle.started;
      return { host, context, emit: context.gatewayEvents.emit };
    });
  const read = { scope: "operator.read" };

  it.scoped("emits under the plugin's name, to clients that hold the scope", () =>
    Effect.gen(function* () {
      const { host, emit } = yield* withContext();
      const payload = { n: 1 };
      emit("changed", payload, read);
      emit("secret", 1, { scope: "operator.admin" });
      payload.n = 2;
      expect(host.events).toMatchObject([{ event: "plugin.lab.changed", payload: { n: 1 } }]);
    }),
  );

  it.scoped.each([
    ["a.b", 1, read],
    ["Changed", 1, read],
    ["ok", 1, undefined],
    ["ok", 1, { scope: "operator.approvals" }],
    ["ok", undefined, read],
    ["ok", { at: new Date(0) }, read],
    ["ok", "x".repeat(65_537), read],
  ])("throws for a bad emit (%#)", (args) =>
    Effect.gen(function* () {
      const { host, emit } = yield* withContext();
      expect(() => emit(...args)).toThrow(expect.objectContaining({ code: "service_event_invalid" }));
      expect(host.events).toEqual([]);
    }),
  );

  it.scoped("is revoked after a stop, and after a failed start", () =>
    Effect.gen(function* () {
      const stopped = yield* withContext({ stop: ({ gatewayEvents }) => gatewayEvents.emit("bye", 1, read) });
      yield* stopped.host.close();
      expect(stopped.host.events).toHaveLength(1);
      const failed = yield* withContext({ start: throws });
      for (const { emit } of [stopped, failed]) expect(() => emit("late", 1, read)).toThrow(/has stopped/);
    }),
  );

  it.scoped("keeps one reported failure among the diagnostics, until it is cleared", () =>
    Effect.gen(function* () {
      const { host, context } = yield* withContext();
      context.serviceHealth.reportFailure(new Error("first"));
      context.serviceHealth.reportFailure(new Error("second"));
      expect(yield* host.diagnostics).toMatchObject([{ message: expect.stringContaining("second") }]);
      context.serviceHealth.clearFailure();
      expect(yield* host.diagnostics).toEqual([]);
    }),
  );
});

describe("the end of a generation", () => {
  it.scoped("runs its clean-ups once, last first, whatever one of them does", () =>
    Effect.gen(function* () {
      const { note, take } = journal();
      const host = yield* liveHost([
        inline("p", ({ lifecycle }) => {
          lifecycle.registerRuntimeLifecycle({ id: "l", cleanup: ({ reason }) => note(`cleanup ${reason}`) });
          lifecycle.signal.addEventListener("abort", () => note("abort"));
          lifecycle.onDispose(() => note("first"));
          lifecycle.onDispose(throws);
          lifecycle.onDispose(() => note("taken back"))();
          lifecycle.onDispose(() => note("last"));
        }),
      ]);
      yield* host.reload("p");
      expect(take()).toEqual(["cleanup restart", "abort", "last", "first"]);
      host.configure({ plugins: { entries: { p: { enabled: false } } } });
      yield* host.reload();
      yield* host.close();
      expect(take()).toEqual(["cleanup disable", "abort", "last", "first"]);
    }),
  );

  it("comes at once for a plugin whose register fails", async () => {
    const { note, entries } = journal();
    await startHost({ plugins: [inline("p", (api) => api.lifecycle.onDispose(() => note("disposed")) && throws())] });
    expect(entries).toEqual(["disposed"]);
  });
});
