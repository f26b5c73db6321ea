import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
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
