import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { openHost } from "../hooks/support.js";
import { echoTool, inline, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { f, samples } from "./samples.js";
import { load, trusted } from "./support.js";

const calling = (method: string) => (api) => api[method](...samples[method].valid("x"));

describe.each([
  ["registerTool", "tools", ["x"]],
  ["registerToolMetadata", "tools", ["x"]],
  ["registerTrustedToolPolicy", "trustedToolPolicies", ["x"]],
  ["registerAgentToolResultMiddleware", "agentToolResultMiddleware", ["openclaw", "codex"]],
  ["registerEmbeddingProvider", "embeddingProviders", ["x"]],
  ["registerMemoryEmbeddingProvider", "memoryEmbeddingProviders", ["x"]],
  ["registerWorkerProvider", "workerProviders", ["x"]],
])("%s", (method, key, ids) => {
  const under = (list?: string[]) => load([inline("p", calling(method), { contracts: list ? { [key]: list } : {} })]);

  it.scoped(`must be declared in contracts.${key}`, () =>
    Effect.gen(function* () {
      expect((yield* under(ids)).kept()).toEqual([method]);
      for (const list of [[], ["other", ...ids.slice(1)], ...(key === "tools" ? [] : [undefined])]) {
        const loaded = yield* under(list);
        expect(loaded.kept()).toEqual([]);
        expect(loaded.faults()).toMatchObject([
          { level: "error", code: "registration_undeclared", fix: expect.stringContaining(`contracts.${key}`) },
        ]);
      }
    }),
  );
});

it.scoped("checks every name that a tool factory announces", () =>
  Effect.gen(function* () {
    const register = (api) => {
      api.registerTool(() => null, { names: [" x "] });
      api.registerTool(() => null, { names: ["x"], name: "undeclared" });
    };
    const loaded = yield* load([trusted(register)]);
    expect(loaded.calls("registerTool")).toMatchObject([{ names: ["x"] }]);
    expect(loaded.faults()).toMatchObject([{ fix: expect.stringContaining('"undeclared"') }]);
  }),
);

it.scoped("gives policies and middleware only to a plugin that the user chose", () =>
  Effect.gen(function* () {
    const dir = writePlugin(scratch(), "p", {
      manifest: { contracts: { trustedToolPolicies: ["x"], agentToolResultMiddleware: ["openclaw"] } },
      source: `export default (api) => {
        api.registerTrustedToolPolicy({ id: "x", description: "A rule", evaluate() {} });
        api.registerAgentToolResultMiddleware(() => {}, { runtimes: ["openclaw"] });
      };`,
    });
    const under = (settings) => load([], "full", { load: { paths: [dir] }, ...settings });
    const refusal = { code: "registration_not_granted", fix: "Set plugins.entries.p.enabled to true." };
    expect((yield* under({})).faults()).toMatchObject([refusal, refusal]);
    expect((yield* under({ entries: { p: { enabled: true } } })).kept()).toHaveLength(2);
    expect((yield* under({ allow: ["p"] })).kept()).toHaveLength(2);
  }),
);

it.scoped("gives the codex extension factory only to a bundled plugin that declares it", () =>
  Effect.gen(function* () {
    const register = calling("registerCodexAppServerExtensionFactory");
    const manifest = { contracts: { embeddedExtensionFactories: ["codex-app-server"] } };
    const loaded = yield* load([inline("a", register, manifest), inline("b", register, {}, true)]);
    expect(loaded.faults().map(({ code }) => code)).toEqual(["registration_not_granted", "registration_undeclared"]);
  }),
);

describe("reserved names", () => {
  const command = (name: string, more = {}) => [{ name, description: "d", handler: f, ...more }];

  it.scoped.each([
    ["registerCommand", command("Status")],
    ["registerCommand", command("status", { ownership: "reserved" })],
    ["registerCommand", command("mine", { ownership: "reserved" })],
    ["registerCommand", command("mine", { nativeNames: { discord: "reset" } })],
    ["registerGatewayMethod", ["health", f]],
    ["registerNodeHostCommand", [{ command: "system.run", handle: f }]],
    ["registerContextEngine", ["legacy", f]],
    ["registerCli", [f, { commands: ["plugins"] }]],
  ])("are refused: %j", ([method, args]: any) =>
    Effect.map(load([trusted((api) => api[method](...args))]), (loaded) => {
      expect(loaded.kept()).toEqual([]);
      expect(loaded.faults()).toMatchObject([{ level: "error", message: expect.stringContaining("reserved") }]);
    }),
  );

  it.scoped.each([true, false])("belong to the plugin of that id, if it is bundled: %s", (bundled) =>
    Effect.map(
      load([
        inline("codex", (api) => api.registerCommand(...command("codex", { ownership: "reserved" })), {}, bundled),
      ]),
      (loaded) => expect(loaded.kept("codex")).toHaveLength(bundled ? 1 : 0),
    ),
  );
});

it.scoped.each([
  { what: "a memory capability from another kind of plugin", register: calling("registerMemoryCapability") },
  { what: "an internal hook with no name", register: (api) => api.registerHook("command:new", f) },
])("throws at $what, which fails the plugin", ({ register }) =>
  Effect.gen(function* () {
    const loaded = yield* load([inline("p", (api) => [api.registerTool(echoTool("x")), register(api)])]);
    expect(loaded.outcome()).toMatchObject({ status: "error", problem: { code: "plugin_register_failed" } });
    expect(loaded.kept()).toEqual([]);
  }),
);

it.scoped("keeps a plugin of both kinds, without its memory, when another has the slot", () =>
  Effect.gen(function* () {
    const register = (api) => ["registerMemoryCapability", "registerContextEngine"].map((name) => calling(name)(api));
    const plugin = inline("p", register, { kind: ["memory", "context-engine"] });
    const loaded = yield* load([plugin], "full", { slots: { memory: "none" } });
    expect(loaded.kept()).toEqual(["registerContextEngine"]);
    expect(loaded.faults()).toMatchObject([{ fix: 'Set plugins.slots.memory to "p".' }]);
  }),
);

it.scoped("lists an undeclared tool, a misspelt hook and a hook without its grant, each with its place and fix", () =>
  Effect.gen(function* () {
    const dir = writePlugin(scratch(), "p", {
      manifest: { contracts: { tools: [] } },
      source: [
        "export default (api) => {",
        '  api.registerTool({ name: "x", parameters: {}, execute() {} });',
        '  api.on("before_tool_cal", () => {});',
        '  api.on("llm_input", () => {});',
        '  api.on("command:new", () => {});',
        "};",
      ].join("\n"),
    });
    const refused = (yield* openHost([dir])).diagnostics();
    expect(refused.map((it) => [it.level, it.location?.line, it.registration, it.fix])).toEqual([
      ["error", 2, "registerTool(x)", 'Add "x" to contracts.tools in openclaw.plugin.json.'],
      ["warn", 3, "on(before_tool_cal)", 'Did you mean "before_tool_call"?'],
      ["warn", 4, "on(llm_input)", "Set plugins.entries.p.hooks.allowConversationAccess to true."],
      ["warn", 5, "on(command:new)", "Internal events take api.registerHook."],
    ]);
  }),
);

it.scoped.each([
  { what: "an access policy that it cannot enforce", plugin: inline("p", calling("registerGatewayAccessPolicy")) },
  {
    what: "a declared policy that is malformed",
    plugin: inline("p", (api) => api.registerTrustedToolPolicy({ id: "x" }), {
      contracts: { trustedToolPolicies: ["x"] },
    }),
  },
])("does not serve with $what", ({ plugin }) =>
  Effect.map(Effect.flip(openHost([plugin])), (error) =>
    expect(error).toMatchObject({ code: "plugin_required", pluginId: "p" }),
  ),
);
