import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Runtime from "effect/Runtime";
import * as TestClock from "effect/TestClock";
import { deferred, never, throws } from "../hooks/support.js";
import { echoTool, inline, refusal, startHost, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { answering, configFile, journal, liveHost } from "./support.js";

const TOOLS = { contracts: { tools: ["t", "v", "slow", "load"] } };
const MANIFEST = { id: "p", configSchema: { type: "object" }, ...TOOLS };

/** An inline plugin whose `register` is told which load this is, from 1. */
const counted = (id: string, register: (api: any, load: number) => unknown, manifest: object = TOOLS) => {
  let loads = 0;
  return inline(id, (api) => void register(api, ++loads), manifest);
};

const saying = (version: string, more = "") =>
  `import { version } from "./version.js";
  export default (api) => {
    api.registerTool({ name: "v", parameters: {}, execute: () => ({ content: [], details: "${version}" + version }) });
    ${more}
  };`;

describe("a plugin on disk", () => {
  const onDisk = async () => {
    const dir = writePlugin(scratch(), "folder", {
      manifest: MANIFEST,
      source: saying("a"),
      files: { "version.js": "export const version = 1;" },
    });
    const host = await startHost({ plugins: [dir] });
    return { dir, host, answer: async () => (await host.tools.invoke("v")).details };
  };

  it("serves its edited files after a reload, and not before", async () => {
    const { dir, host, answer } = await onDisk();
    writeFiles(dir, { "index.js": saying("b"), "version.js": "export const version = 2;" });
    expect(await host.plugins.reload()).toMatchObject({ generation: 1, pluginIds: [] });
    expect(await answer()).toBe("a1");
    expect(await host.plugins.reload("p")).toMatchObject({ generation: 2, pluginIds: ["p"], restartRequired: false });
    expect(await answer()).toBe("b2");
  });

  it.each([
    ["a syntax error", { "index.js": "export default (" }, "plugin_import_failed"],
    ["a register that throws", { "index.js": saying("b", "throw new Error('no')") }, "plugin_register_failed"],
    ["an empty manifest", { "openclaw.plugin.json": "" }, "manifest_invalid"],
    ["a package.json cut short", { "package.json": "{" }, "package_invalid"],
    [
      "a schema that its config breaks",
      { "openclaw.plugin.json": { id: "p", configSchema: { type: "object", required: ["key"] } } },
      "plugin_config_invalid",
    ],
    [
      "a service that cannot start",
      { "index.js": saying("b", "api.registerService({ id: 's', start() { throw new Error('no'); } })") },
      "service_failed",
    ],
  ])("serves on through an edit with %s, and says so until it is mended", async (_name, files, code) => {
    const { dir, host, answer } = await onDisk();
    writeFiles(dir, files);
    expect(await refusal(host.plugins.reload("p"))).toMatchObject({ _tag: "ReloadFailed", code, pluginId: "p" });
    expect(await answer()).toBe("a1");
    expect(await host.plugins.list()).toMatchObject([{ status: "loaded" }]);
    expect(await host.diagnostics()).toContainEqual(expect.objectContaining({ code: "reload_failed", pluginId: "p" }));

    writePlugin(dirname(dir), "folder", { manifest: MANIFEST, source: saying("c") });
    await host.plugins.reload("p");
    expect(await answer()).toBe("c1");
    expect(await host.diagnostics()).toEqual([]);
  });

  it("is unloaded once its folder has gone", async () => {
    const dir = writePlugin(scratch(), "p", {
      source: saying("a"),
      files: { "version.js": "export const version = 1;" },
    });
    const host = await startHost({ config: { plugins: { load: { paths: [dir] } } } });
    rmSync(dir, { recursive: true });
    expect(await host.plugins.reload()).toMatchObject({ pluginIds: ["p"] });
    expect(await host.tools.list()).toEqual([]);
  });

  it("leaves its old generations to be collected", async () => {
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc");
    const held: WeakRef<object>[] = [];
    Object.assign(globalThis, { held });
    const source = `import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
      const ballast = new Uint8Array(5e6);
      globalThis.held.push(new WeakRef(ballast));
      export default definePluginEntry({ id: "p", name: "p", description: "p", register(api) {
        let timer;
        api.registerTool({ name: "v", parameters: { type: "object" }, execute: () => String(ballast.length) });
        api.on("before_tool_call", async () => void ballast.length);
        api.on("gateway_start", () => void ballast.length);
        api.registerHttpRoute({ path: "/v", auth: "plugin", handler: (_req, res) => res.end(String(ballast.length)) });
        api.registerService({ id: "s", start() { timer = setInterval(() => ballast, 1e6); }, stop: () => clearInterval(timer) });
      } });`;
    const host = await startHost({ plugins: [writePlugin(scratch(), "p", { source })] });
    const { url } = await host.listen({ port: 0, token: "T" });
    for (let round = 0; round < 100; round++) {
      await host.plugins.reload("p");
      await host.tools.invoke("v");
      expect(await (await fetch(`${url}/v`)).text()).toBe("5000000");
    }
    // What a weak callback lets go of is found only by the next collection.
    for (let round = 0; round < 3; round++) await new Promise(setImmediate).then(() => collect());
    expect(held).toHaveLength(101);
    expect(held.filter((ref) => ref.deref()).length).toBeLessThanOrEqual(5);
  });
});

it("sends an event to the newest handler alone, after five reloads", async () => {
  const heard: number[] = [];
  const plugin = counted("p", (api, load) => api.on("before_tool_call", () => void heard.push(load)));
  const host = await startHost({ plugins: [plugin], tools: [echoTool("own")] });
  await Promise.all(Array.from({ length: 5 }, () => host.plugins.reload("p")));
  await host.tools.invoke("own");
  expect(heard).toEqual([6]);
});

it("names the fix for an id that is unknown or disabled", async () => {
  const config = { plugins: { entries: { off: { enabled: false } } } };
  const host = await startHost({ config, plugins: [inline("lab", () => {}), inline("off", () => {})] });
  expect(await refusal(host.plugins.reload("labb"))).toMatchObject({
    code: "plugin_not_found",
    fix: 'Did you mean "lab"?',
  });
  expect((await refusal(host.plugins.reload("off"))).fix).toContain("plugins.entries.off.enabled");
  expect((await refusal(host.plugins.reload(["lab"]))).code).toBe("request_invalid");
});

it("keeps a plugin's place in the order, and passes on a name that is given up", async () => {
  const file = configFile();
  const claim = (id) => inline(id, (api) => api.registerTool(answering("t", () => id)), TOOLS);
  const host = await startHost({ config: file.path, plugins: [claim("first"), claim("second")] });
  await host.plugins.reload("first");
  expect((await host.tools.invoke("t")).details).toBe("first");
  file.write({ plugins: { entries: { first: { enabled: false } } } });
  await host.plugins.reload();
  expect((await host.tools.invoke("t")).details).toBe("second");
  expect(await host.diagnostics()).toEqual([]);
});

it.each([false, true])("hands a fixed port on ten times, and loses no call (as a guard: %s)", async (guards) => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as any;
  await new Promise((done) => probe.close(done));
  const plugin = counted("p", (api, load) => {
    const server = createServer();
    api.registerService({
      id: "s",
      start: () => once(server.listen(port, "127.0.0.1"), "listening"),
      stop: () => new Promise((done) => server.close(done)),
    });
    const tool = answering("t", () => new Promise(setImmediate).then(() => (server.listening ? load : "stopped")));
    api.registerTool(() => (server.listening ? tool : null), { name: "t" });
    if (guards) api.on("before_tool_call", () => ({ block: !server.listening }));
  });
  const host = await startHost({ plugins: [plugin], tools: [answering("own", () => new Promise(setImmediate))] });
  let reloading = true;
  const answers = new Set();
  const keepCalling = async (name) => {
    while (reloading) answers.add((await host.tools.invoke(name)).details);
  };
  const callers = Promise.all(["t", "t", "own"].map(keepCalling));
  for (let round = 0; round < 10; round++) await host.plugins.reload("p");
  reloading = false;
  await callers;
  expect(answers).not.toContain("stopped");
  expect((await host.tools.invoke("t")).details).toBe(11);
  expect(await host.diagnostics()).toEqual([]);
});

it.scoped("starts the old services again if the new ones cannot start", () =>
  Effect.gen(function* () {
    const { note, entries } = journal();
    const host = yield* liveHost([
      counted("p", (api, load) => {
        const start = () => note(`start ${load}`) ?? (load === 2 && throws());
        api.registerService({ id: "s", start, stop: () => note(`stop ${load}`) });
        api.registerTool(answering("t", () => [load, api.lifecycle.signal.aborted]));
      }),
    ]);
    expect((yield* Effect.flip(host.reload("p"))).code).toBe("service_failed");
    expect(entries).toEqual(["start 1", "stop 1", "start 2", "stop 2", "start 1"]);
    expect(yield* host.call("t")).toEqual([1, false]);
  }),
);

describe("a failed reload of a plugin that had been disposed of", () => {
  const source = (version: string, ending = "api.lifecycle.onDispose(close)") => `import "./part.js";
    let open = true;
    const close = () => { open = false; };
    export default (api) => {
      const { level } = api.config.plugins.entries.p.config;
      ${ending};
      api.registerService({ id: "s", start() { if (level > 1) throw new Error("no"); } });
      const details = () => ["${version}", open, level, api.pluginConfig.level];
      api.registerTool({ name: "v", parameters: {}, execute: () => ({ content: [], details: details() }) });
    };`;
  const at = (level: number) => ({ plugins: { entries: { p: { config: { level } } } } });
  const edited = async (ending?: string) => {
    const file = configFile(at(1));
    const files = { "part.js": "" };
    const dir = writePlugin(scratch(), "p", { manifest: MANIFEST, source: source("old", ending), files });
    const host = await startHost({ config: file.path, plugins: [dir] });
    file.write(at(2));
    writeFiles(dir, { "index.js": source("new", ending).replace('import "./part.js";', "") });
    return { dir, file, host, answer: async () => (await host.tools.invoke("v")).details };
  };

  it.each([undefined, "api.lifecycle.registerRuntimeLifecycle({ id: 'l', cleanup: close })"])(
    "loads its old code and config afresh (%s)",
    async (ending) => {
      const { file, host, answer } = await edited(ending);
      for (let round = 0; round < 2; round++) {
        expect((await refusal(host.plugins.reload("p"))).code).toBe("service_failed");
        expect(await answer()).toEqual(["old", true, 1, 1]);
      }
      expect((await host.diagnostics()).map(({ code }) => code)).toContain("reload_failed");
      file.write(at(0));
      await host.plugins.reload();
      expect(await answer()).toEqual(["new", true, 0, 0]);
    },
  );

  it("keeps the old generation if that code no longer loads", async () => {
    const { dir, host, answer } = await edited();
    rmSync(`${dir}/part.js`);
    expect((await refusal(host.plugins.reload("p"))).code).toBe("service_failed");
    expect(await answer()).toEqual(["old", false, 1, 1]);
  });
});

it("leaves a generation its own runtime, when one that was refused has filled the same store", async () => {
  const source = (more: string) => `import { createPluginRuntimeStore } from "openclaw/plugin-sdk/runtime-store";
    const store = createPluginRuntimeStore({ pluginId: "p", errorMessage: "unset" });
    export default (api) => {
      store.setRuntime(api.runtime);
      api.registerTool({ name: "v", parameters: {}, execute: () => ({ content: [], details: store.getRuntime() === api.runtime }) });
      ${more}
    };`;
  const dir = writePlugin(scratch(), "p", { manifest: MANIFEST, source: source("") });
  const host = await startHost({ plugins: [dir] });
  writeFiles(dir, { "index.js": source("throw new Error('no');") });
  await refusal(host.plugins.reload("p"));
  expect((await host.tools.invoke("v")).details).toBe(true);
});

describe("the hooks of a plugin with a service", () => {
  /** The plugin `first` is asked before `p`, whose second start lasts until `started` is resolved. */
  const hooked = Effect.gen(function* () {
    const { note, entries, until } = journal();
    const [answer, started] = [deferred(), deferred()];
    const host = yield* liveHost([
      inline("first", (api) => api.on("message_sending", ({ slow }) => slow && (note("asked") ?? answer.promise))),
      counted("p", (api, load) => {
        const start = () => load > 1 && (note("starting") ?? started.promise);
        api.registerService({ id: "s", start, stop: () => note(`stop ${load}`) });
        if (load > 1) note("registered");
        for (const name of ["message_sending", "message_sent", "before_install"])
          api.on(name, () => note(`${name} ${load}`));
      }),
    ]);
    yield* host.lifecycle.started;
    const fire = (name, event = {}) => host.hooks.run(name, event as never, {} as never);
    return { host, entries, until, answer, started, fire };
  });

  it.scoped("are waited for if a run has begun, before the service stops", () =>
    Effect.gen(function* () {
      const { host, entries, until, answer, started, fire } = yield* hooked;
      yield* Effect.fork(fire("message_sending", { slow: true }));
      yield* until("asked");
      const reload = yield* Effect.fork(host.reload("p"));
      yield* until("registered");
      yield* TestClock.adjust(9_999);
      answer.resolve();
      started.resolve();
      yield* Fiber.join(reload);
      expect(entries).toEqual(["asked", "registered", "message_sending 1", "stop 1", "starting"]);
    }),
  );

  it.scoped("are not called by a run that outlasts the drain of a disabled plugin", () =>
    Effect.gen(function* () {
      const { host, entries, until, answer, fire } = yield* hooked;
      const run = yield* Effect.fork(fire("message_sending", { slow: true }));
      yield* until("asked");
      host.configure({ plugins: { entries: { p: { enabled: false } } }, gateway: { drainTimeoutMs: 0 } });
      yield* host.reload();
      answer.resolve();
      yield* Fiber.join(run);
      expect(entries).toEqual(["asked", "stop 1"]);
      expect(host.logs.map(({ diagnostic }) => diagnostic)).toContainEqual(
        expect.objectContaining({ code: "hook_failed", pluginId: "p" }),
      );
    }),
  );

  it.scoped("wait for the new generation", () =>
    Effect.gen(function* () {
      const { host, entries, until, started, fire } = yield* hooked;
      yield* Effect.fork(host.reload("p"));
      yield* until("starting");
      const run = yield* Effect.fork(fire("message_sending"));
      yield* TestClock.adjust(14_999);
      started.resolve();
      yield* Fiber.join(run);
      expect(entries.slice(1)).toEqual(["stop 1", "starting", "message_sending 2"]);
    }),
  );

  it.scoped("count as failed once that has taken too long, but for those that nobody waits on", () =>
    Effect.gen(function* () {
      const { host, entries, until, started, fire } = yield* hooked;
      yield* Effect.fork(host.reload("p"));
      yield* until("starting");
      const run = yield* Effect.fork(fire("message_sending"));
      yield* TestClock.adjust(15_000);
      yield* Fiber.join(run);
      expect(yield* Effect.flip(fire("before_install"))).toMatchObject({ _tag: "HookError", pluginId: "p" });
      host.hooks.notify("message_sent", {} as never, {} as never);
      started.resolve();
      yield* until("message_sent 2");
      expect(entries.slice(1)).toEqual(["stop 1", "starting", "message_sent 2"]);
    }),
  );
});

describe.each([
  {
    kind: "policy",
    add: (api, hear) => api.registerTrustedToolPolicy({ id: "no", description: "d", evaluate: hear }),
    fire: ({ hooks }) => hooks.policies({ toolName: "t", params: {} }, { toolName: "t" }),
    isGate: true,
  },
  {
    kind: "middleware",
    add: (api, hear) => api.registerAgentToolResultMiddleware(hear, { runtimes: ["openclaw"] }),
    fire: ({ hooks }) => hooks.middleware({ toolName: "t", result: { content: [] } }, { runtime: "openclaw" }),
    isGate: true,
  },
  {
    kind: "internal hook",
    add: (api, hear) => api.registerHook("command:stop", hear, { name: api.id }),
    fire: ({ internalHooks }) => internalHooks.send("command:stop", {}),
    isGate: false,
  },
])("the $kind of a plugin with a service", ({ add, fire, isGate }: any) => {
  /** The plugins are being reloaded in turn, and the first is in its second start. Each lasts until its `started`. */
  const midway = (...ids: string[]) =>
    Effect.gen(function* () {
      const { note, entries, until } = journal();
      const started = Object.fromEntries(ids.map((id) => [id, deferred()]));
      const contracts = { trustedToolPolicies: ["no"], agentToolResultMiddleware: ["openclaw"] };
      const register = (api, load) => {
        api.registerService({ id: api.id, start: () => load > 1 && (note(api.id) ?? started[api.id].promise) });
        add(api, () => note(`heard by ${api.id} ${load}`));
      };
      const host = yield* liveHost(ids.map((id) => counted(id, register, { contracts })));
      yield* host.lifecycle.started;
      yield* Effect.fork(host.reload(...ids));
      yield* until(ids[0]);
      const run = yield* Effect.fork(Effect.isFailure(fire(host)));
      return { run, started, until, heard: () => entries.filter((entry) => entry.startsWith("heard")) };
    });

  it.scoped("waits for the new generation", () =>
    Effect.gen(function* () {
      const { run, started, heard } = yield* midway("p");
      yield* TestClock.adjust(14_999);
      started.p.resolve();
      expect(yield* Fiber.join(run)).toBe(false);
      expect(heard()).toEqual(["heard by p 2"]);
    }),
  );

  it.scoped("is not passed over when its reload follows another's", () =>
    Effect.gen(function* () {
      const { run, started, until, heard } = yield* midway("p", "q");
      yield* TestClock.adjust(1);
      started.p.resolve();
      yield* until("q");
      started.q.resolve();
      expect(yield* Fiber.join(run)).toBe(false);
      expect(heard()).toEqual(["heard by p 2", expect.stringContaining("heard by q")]);
    }),
  );

  it.scoped(`${isGate ? "refuses" : "is skipped"} once the wait has taken too long`, () =>
    Effect.gen(function* () {
      const { run, started, heard } = yield* midway("p");
      yield* TestClock.adjust(15_000);
      expect(yield* Fiber.join(run)).toBe(isGate);
      expect(heard()).toEqual([]);
      started.p.resolve();
    }),
  );
});

it.scoped("ends a reload in which a service's start waits for a hook of its own plugin", () =>
  Effect.gen(function* () {
    const { note, entries, until } = journal();
    const runPromise = Runtime.runPromise(yield* Effect.runtime());
    const ask = () => runPromise(Effect.flip(host.hooks.run("before_install", {} as never, {} as never)));
    const host = yield* liveHost([
      counted("p", (api, load) => {
        api.on("before_install", () => note("heard"));
        api.registerService({ id: "s", start: async () => load > 1 && note((await (note("asks") ?? ask())).code) });
      }),
    ]);
    yield* host.lifecycle.started;
    const reload = yield* Effect.fork(host.reload("p"));
    yield* until("asks");
    yield* TestClock.adjust(15_000);
    expect(yield* Fiber.join(reload)).toMatchObject({ pluginIds: ["p"] });
    expect(entries).toEqual(["asks", "hook_failed"]);
  }),
);

it.scoped("replaces a plugin whose service had failed, even if it fails again", () =>
  Effect.gen(function* () {
    const host = yield* liveHost([
      counted("p", (api, load) => {
        api.registerService({ id: "s", start: () => load < 3 && throws() });
        api.registerTool(answering("t", () => load));
      }),
    ]);
    yield* host.reload("p");
    expect([yield* host.call("t"), yield* host.codes]).toEqual([2, ["service_failed"]]);
    yield* host.reload("p");
    expect([yield* host.call("t"), yield* host.codes]).toEqual([3, []]);
    expect(host.events.at(-1)).toMatchObject({
      event: "plugins.changed",
      payload: { generation: 3, pluginIds: ["p"] },
    });
  }),
);

describe.each([
  ["without services", false],
  ["with a service", true],
])("a call under way in a plugin %s", (_name, withService) => {
  const midCall = Effect.gen(function* () {
    const { note, until } = journal();
    const answer = deferred();
    const signals: AbortSignal[] = [];
    const host = yield* liveHost([
      counted("p", (api, load) => {
        note("registered");
        if (withService) api.registerService({ id: "s", start() {} });
        api.registerTool(
          answering("slow", (_params, signal) => signals.push(signal) && (note("called") ?? answer.promise)),
        );
        api.registerTool(answering("load", () => load));
      }),
    ]);
    const slow = yield* Effect.fork(host.call("slow"));
    yield* until("called");
    const reload = yield* Effect.fork(host.reload("p"));
    yield* until("registered", 2);
    yield* TestClock.adjust(9_999);
    const next = yield* Effect.fork(host.call("load"));
    if (!withService) yield* Fiber.join(next);
    return { host, slow, reload, next, answer, signals };
  });

  it.scoped("ends on its own generation", () =>
    Effect.gen(function* () {
      const { slow, reload, next, answer } = yield* midCall;
      expect(reload.unsafePoll()).toBeNull();
      answer.resolve("done");
      expect(yield* Fiber.joinAll([slow, next])).toEqual(["done", 2]);
      yield* Fiber.join(reload);
    }),
  );

  it.scoped("is aborted with a code at the drain's deadline", () =>
    Effect.gen(function* () {
      const { slow, reload, next, signals } = yield* midCall;
      yield* TestClock.adjust(1);
      expect((yield* Effect.flip(Fiber.join(slow))).code).toBe("plugin_unloaded");
      expect(signals[0].aborted).toBe(true);
      expect(yield* Fiber.join(next)).toBe(2);
      yield* Fiber.join(reload);
    }),
  );

  it.scoped("does not lose the reload whose caller gives up", () =>
    Effect.gen(function* () {
      const { host, reload, next, answer } = yield* midCall;
      yield* Fiber.interrupt(reload);
      answer.resolve();
      expect(yield* Fiber.join(next)).toBe(2);
      yield* host.said.until("Reloaded the plugin p.");
    }),
  );
});

it.scoped("closes in the middle of a handover, and stops each service that had begun to start", () =>
  Effect.gen(function* () {
    const { note, entries, until } = journal();
    const host = yield* liveHost([
      counted("p", (api, load) => {
        const start = () => note(`start ${load}`) ?? (load === 2 && never());
        api.registerService({ id: "s", start, stop: () => note(`stop ${load}`) });
      }),
    ]);
    const reload = yield* Effect.fork(host.reload("p"));
    yield* until("start 2");
    const closing = yield* Effect.fork(host.close());
    yield* TestClock.adjust(10_000);
    yield* Fiber.join(closing);
    expect((yield* Effect.flip(Fiber.join(reload))).code).toBe("host_closed");
    expect(entries).toEqual(["start 1", "stop 1", "start 2", "stop 2"]);
  }),
);

describe("a restart", () => {
  const entry = (p: object) => ({ plugins: { entries: { p: { required: true, ...p } } } });

  it.scoped.each([
    ["code", (dir) => writeFiles(dir, { "index.js": "export default (" })],
    ["manifest", (dir) => writeFiles(dir, { "openclaw.plugin.json": "" })],
    ["folder", (dir) => rmSync(dir, { recursive: true })],
  ])("is refused while a required plugin's %s is broken", ([, spoil]: any) =>
    Effect.gen(function* () {
      const plugin = { manifest: MANIFEST, source: saying("a"), files: { "version.js": "export const version = 1;" } };
      const dir = writePlugin(scratch(), "p", plugin);
      const config = { plugins: { ...entry({}).plugins, load: { paths: [dir] } } };
      const host = yield* liveHost([], config);
      const restart = yield* Effect.fork(host.lifecycle.restartRequested);
      yield* Effect.yieldNow();
      spoil(dir);
      const refused = yield* Effect.flip(host.lifecycle.requestRestart("too soon"));
      expect(refused).toMatchObject({ code: "restart_refused", message: expect.stringContaining("required plugin") });
      // A config that cannot be read leaves the one in force, which needs the plugin too.
      host.configure("{ broken");
      yield* Effect.flip(host.lifecycle.requestRestart("too soon"));
      expect(yield* host.call("v")).toBe("a1");

      writePlugin(dirname(dir), "p", plugin);
      yield* host.lifecycle.requestRestart("mended");
      expect(yield* Fiber.join(restart)).toBe("mended");
    }),
  );

  it.scoped("goes by the config that it would start from, and ends the generation that it tried", () =>
    Effect.gen(function* () {
      const { note, entries } = journal();
      const plugin = counted("p", (api, load) => {
        api.lifecycle.onDispose(() => note(`disposed ${load}`));
        api.registerService({ id: "s", start: () => note(`start ${load}`) });
      });
      const host = yield* liveHost([plugin], entry({}));
      yield* host.lifecycle.started;
      yield* Effect.fork(host.lifecycle.restartRequested);
      yield* Effect.yieldNow();
      yield* host.lifecycle.requestRestart("tried");
      host.configure(entry({ enabled: false }));
      yield* host.lifecycle.requestRestart("not tried");
      expect(entries).toEqual(["start 1", "disposed 2"]);
    }),
  );
});

it("names all the SDK exports that a plugin lacks in one warning", async () => {
  const source = `import { a, b } from "openclaw/plugin-sdk/core"; import { c } from "openclaw/plugin-sdk/nowhere";
    import { d } from "./more.js";
    export const kept = [a, b, c, d];
    const execute = async () => void (await import("./late.js"));
    export default (api) => api.registerTool({ name: "v", parameters: {}, execute });`;
  const files = {
    "more.js": 'await 0; export { a, d } from "openclaw/plugin-sdk/core";',
    "late.js": 'export { a, e, f } from "openclaw/plugin-sdk/core";',
  };
  const host = await startHost({ plugins: [writePlugin(scratch(), "p", { manifest: MANIFEST, source, files })] });
  const warnings = async () =>
    (await host.diagnostics()).map(({ code, message }) => [code, message.match(/#\w/g)?.sort().join("")]);
  expect(await warnings()).toEqual([["sdk_symbol_missing", "#a#b#c#d"]]);
  await host.tools.invoke("v");
  expect((await warnings()).slice(1)).toEqual([["sdk_symbol_missing", "#e#f"]]);
});

describe("a required guard", () => {
  const manifest = { contracts: { trustedToolPolicies: ["no"] } };
  const policy = { id: "no", description: "d", evaluate: () => ({ block: true }) };

  it("stays in force if its new code has lost the policy", async () => {
    const config = { plugins: { entries: { guard: { required: true } } } };
    const guard = counted("guard", (api, load) => load === 1 && api.registerTrustedToolPolicy(policy), manifest);
    const host = await startHost({ config, plugins: [guard], tools: [echoTool("own")] });
    expect((await refusal(host.plugins.reload("guard"))).code).toBe("plugin_required");
    expect(await refusal(host.tools.invoke("own"))).toMatchObject({ code: "tool_blocked", pluginId: "guard" });
  });

  it("blocks every call from when it is enabled broken until it is disabled", async () => {
    const entry = (enabled) => ({ plugins: { entries: { guard: { enabled } } } });
    const file = configFile(entry(false));
    const host = await startHost({
      config: file.path,
      plugins: [inline("guard", throws, manifest)],
      tools: [echoTool("own")],
    });
    file.write(entry(true));
    await host.plugins.reload();
    expect((await refusal(host.tools.invoke("own"))).code).toBe("tool_blocked");
    file.write(entry(false));
    await host.plugins.reload();
    await host.tools.invoke("own");
  });
});
