import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { deferred, nextTurn, openHost } from "../hooks/support.js";
import { echoTool, inline, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { f, PASSES, samples } from "./samples.js";
import { load, openModes } from "./support.js";

const addTool = (api) => api.registerTool(echoTool("x"));
const addRoute = (api) => api.registerHttpRoute({ path: "/x", auth: "plugin", handler: f });
const declaresTool = { contracts: { tools: ["x"] } };
const sibling = inline("sibling", (api) => [addTool(api), addRoute(api)], declaresTool);
const withEntry = (entry: unknown, manifest = {}) => ({ entry, manifest: { id: "p", ...declaresTool, ...manifest } });

describe("an entry", () => {
  class Plugin {
    #name = "x";
    register(api) {
      api.registerTool(echoTool(this.#name));
    }
  }

  it.scoped.each([
    { form: "a function", entry: addTool },
    { form: "an object whose register needs its this", entry: new Plugin() },
    { form: "nested under default and module", entry: { default: { module: { default: { register: addTool } } } } },
    { form: "an object with register beside activate", entry: { register: addTool, activate: addRoute } },
  ])("may be $form", ({ entry }) =>
    Effect.map(load([withEntry(entry)]), (loaded) => {
      expect(loaded.kept()).toEqual(["registerTool"]);
      expect(loaded.diagnostics()).toEqual([]);
    }),
  );

  it.scoped.each([
    { fault: "has no register", entry: { id: "p" }, told: "register()" },
    { fault: "has another id than its manifest", entry: { id: "q", register: addTool }, told: '"q"' },
    { fault: "is a bare channel outside set-up", entry: { plugin: { id: "p" } }, told: "register()" },
  ])("fails alone if it $fault", ({ entry, told }) =>
    Effect.map(load([withEntry(entry), sibling]), (loaded) => {
      expect(loaded.faults()).toMatchObject([
        { code: "plugin_entry_invalid", pluginId: "p", message: expect.stringContaining(told) },
      ]);
      expect(loaded.kept("sibling")).toHaveLength(2);
    }),
  );

  it.scoped("may add its file's name to the id, in a package with several", () =>
    Effect.gen(function* () {
      const entry = (id) => `export default { id: "${id}", register: (api) => api.on("after_tool_call", () => {}) };`;
      const dir = writePlugin(scratch(), "p", {
        source: entry("p"),
        files: { "more.js": entry("p/more") },
        openclaw: { extensions: ["./index.js", "./more.js"] },
      });
      expect((yield* load([dir])).kept()).toEqual(["on", "on"]);
    }),
  );

  it.scoped("yields to the manifest's kind, with a warning", () =>
    Effect.map(load([withEntry({ kind: "memory", register: f }, { kind: "context-engine" })]), (loaded) => {
      expect(loaded.outcome().owner.kinds).toEqual(["context-engine"]);
      expect(loaded.faults()).toMatchObject([{ level: "warn", code: "plugin_kind_mismatch" }]);
    }),
  );

  it.scoped("gives the kind when the manifest has none, and then needs the slot", () =>
    Effect.gen(function* () {
      const source = 'export default { kind: "memory", register: (api) => api.registerMemoryCapability({}) };';
      const dir = writePlugin(scratch(), "p", { source });
      expect((yield* load([dir], "full", { slots: { memory: "p" } })).kept()).toEqual(["registerMemoryCapability"]);
      expect((yield* load([dir], "full", { slots: { memory: "none" } })).outcome().status).toBe("disabled");
    }),
  );

  it.scoped("has its reload rules, node commands and audit collectors applied in full mode only", () =>
    Effect.gen(function* () {
      const fields = {
        reload: { hotPrefixes: ["a"] },
        nodeHostCommands: [{ command: "a", handle: f }],
        securityAuditCollectors: [f],
      };
      const modes = yield* openModes([withEntry({ ...fields, register: f })]);
      for (const pass of PASSES) {
        expect((yield* modes.load(pass)).kept(), pass).toEqual(
          pass === "full" ? ["registerNodeHostCommand", "registerReload", "registerSecurityAuditCollector"] : [],
        );
      }
    }),
  );
});

it.scoped("hands register the plugin's identity, config, logger, runtime and paths", () =>
  Effect.gen(function* () {
    const dir = writePlugin(scratch(), "p", {
      manifest: {
        name: "From the manifest",
        description: "Described",
        configSchema: { type: "object", properties: { size: { default: 3 } } },
      },
      source: 'export default { name: "From the entry", register: (api) => api.registerReload({ api }) };',
    });
    const entries = { p: { config: { colour: "red" } } };
    const loaded = yield* load([dir], "discovery", { entries });
    const { api } = loaded.calls("registerReload")[0].args[0];
    expect({ ...api }).toMatchObject({
      id: "p",
      name: "From the entry",
      version: "1.0.0",
      description: "Described",
      source: `${dir}/index.js`,
      rootDir: dir,
      registrationMode: "discovery",
      config: { plugins: { entries } },
      pluginConfig: { colour: "red", size: 3 },
      runtime: { version: "2026.9.6" },
    });
    expect(api.resolvePath("data/a")).toBe(`${dir}/data/a`);
    api.logger.warn("Hello");
    expect(loaded.logs).toContainEqual({ level: "warn", source: "p", message: "Hello" });
  }),
);

it.scoped("calls a tool and a policy on the plugin's own objects", () =>
  Effect.gen(function* () {
    class Both {
      #mark = "own";
      id = "x";
      name = "x";
      description = "A tool and a policy";
      parameters = { type: "object" };
      evaluate() {
        return { params: { policy: this.#mark } };
      }
      execute(_id, params) {
        return { content: [], details: { ...params, tool: this.#mark } };
      }
    }
    const register = (api) => [api.registerTool(new Both()), api.registerTrustedToolPolicy(new Both())];
    const { tools } = yield* openHost([inline("p", register, {}, true)]);
    expect((yield* tools.invoke("x", {})).details).toEqual({ policy: "own", tool: "own" });
  }),
);

it.scoped("refuses every registration that comes after register has returned", () =>
  Effect.gen(function* () {
    const apis: any[] = [];
    const host = yield* openHost([inline("p", (api) => apis.push(api))]);
    for (const [method, { valid }] of Object.entries(samples)) expect(apis[0][method](...valid("x"))).toBeUndefined();
    expect(host.live().registry.size).toBe(0);
    expect(host.diagnostics().map(({ code }) => code)).toEqual(Object.keys(samples).map(() => "registration_late"));
  }),
);

describe("register is committed whole or not at all", () => {
  /** Adds a tool, waits for the test, adds a route, and then calls `end`. */
  const startSlow = (end = f) =>
    Effect.gen(function* () {
      const [began, go] = [deferred(), deferred()];
      const register = async (api) => {
        addTool(api);
        began.resolve();
        await go.promise;
        addRoute(api);
        end();
      };
      const loading = yield* Effect.fork(load([inline("p", register, declaresTool), sibling]));
      yield* Effect.promise(() => began.promise);
      yield* TestClock.adjust(0);
      return { go: go.resolve, loaded: Fiber.join(loading) };
    });
  const reject = () => {
    throw new Error("no database");
  };
  const expectSetAside = (loaded, cause: string) => {
    expect(loaded.kept()).toEqual([]);
    expect(loaded.kept("sibling")).toEqual(["registerHttpRoute", "registerTool"]);
    expect(loaded.coded("plugin_register_failed")).toMatchObject([
      { pluginId: "p", message: expect.stringContaining(cause) },
    ]);
  };

  it.scoped("when it is async, and ends within 10 s", () =>
    Effect.gen(function* () {
      const { go, loaded } = yield* startSlow();
      yield* TestClock.adjust(9_999);
      go();
      expect((yield* loaded).kept()).toEqual(["registerHttpRoute", "registerTool"]);
    }),
  );

  // Vitest fails the run on an unhandled rejection.
  it.scoped("when it rejects", () =>
    Effect.gen(function* () {
      const { go, loaded } = yield* startSlow(reject);
      go();
      expectSetAside(yield* loaded, "no database");
      yield* nextTurn;
    }),
  );

  it.scoped("when it runs out of time, and registers and rejects afterwards", () =>
    Effect.gen(function* () {
      const { go, loaded } = yield* startSlow(reject);
      yield* TestClock.adjust(10_000);
      const snapshot = yield* loaded;
      go();
      yield* nextTurn;
      expectSetAside(snapshot, "10 s");
      expect(snapshot.coded("registration_late")).toHaveLength(1);
    }),
  );

  it.scoped("when it throws", () =>
    Effect.map(load([inline("p", (api) => [addTool(api), reject()]), sibling]), (loaded) =>
      expectSetAside(loaded, "no database"),
    ),
  );

  it.scoped("when it spoils an object that it has registered", () => {
    const register = (api) => {
      const route: any = { path: "/x", auth: "plugin", handler: f };
      addTool(api);
      api.registerHttpRoute(route);
      route.path = undefined;
    };
    return Effect.map(load([inline("p", register), sibling]), (loaded) => expectSetAside(loaded, "what it registered"));
  });
});

it.scoped.each([
  { leansOn: "activate", plugin: withEntry({ activate: addTool }) },
  { leansOn: "async", plugin: withEntry(async (api) => addTool(api)) },
  { leansOn: "contracts.tools", plugin: inline("p", addTool) },
  ...["before_agent_start", "deactivate", "subagent_spawning"].map((hook) => ({
    leansOn: hook,
    plugin: withEntry((api) => api.on(hook, f)),
  })),
])("serves a plugin that leans on $leansOn, and warns that it is not portable", ({ leansOn, plugin }) =>
  Effect.map(load([plugin]), (loaded) => {
    expect(loaded.kept()).toHaveLength(1);
    expect(loaded.coded("plugin_not_portable")).toMatchObject([
      { level: "warn", pluginId: "p", message: expect.stringContaining(leansOn) },
    ]);
  }),
);

describe("what the host lacks", () => {
  it.scoped.each([
    ["api.registerTeleporter", "export default (api) => api.registerTeleporter({});"],
    ["api.runtime.teleport", "export default (api) => api.runtime.teleport.go();"],
    ["api.runtime.state.teleport", "export default (api) => api.runtime.state.teleport();"],
    ["api.session.workflow.teleport", "export default (api) => api.session.workflow.teleport();"],
    ["teleport", 'import { teleport } from "openclaw/plugin-sdk/core"; export default () => teleport();'],
  ])("is named when a plugin fails for want of it: %s", ([symbol, source]) =>
    Effect.map(load([writePlugin(scratch(), "p", { source }), sibling]), (loaded) => {
      const [failure] = loaded.coded("plugin_register_failed");
      expect(failure).toMatchObject({ pluginId: "p", message: expect.stringContaining(symbol) });
      expect(failure.message).toContain("Chela");
      expect(loaded.kept("sibling")).toHaveLength(2);
    }),
  );

  it.scoped("is plain undefined to a plugin that tests for it, and is not blamed for other errors", () =>
    Effect.gen(function* () {
      const register = (api) => {
        throw new Error(`Got ${api.registerTeleporter ?? api.runtime.teleport}`);
      };
      expect((yield* load([inline("p", register)])).outcome().problem.message).toBe("register() failed: Got undefined");
    }),
  );
});
