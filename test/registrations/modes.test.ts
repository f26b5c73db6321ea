import { describe, expect, it } from "@effect/vitest";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { defineChannelPluginEntry } from "../../src/adapters/plugin-sdk/channel-core.js";
import { nodeHost, Tools } from "../../src/adapters/presets/effect.js";
import { emptySnapshot } from "../../src/domain/registrations/snapshot.js";
import { PluginCatalog } from "../../src/services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../src/services/plugins/registration-modes.js";
import { openHost } from "../hooks/support.js";
import { echoTool, hostOptions, inline, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { channel, f } from "./samples.js";
import { load, openModes } from "./support.js";

it.scoped.each([
  { mode: "full", steps: "runtime cli full", kept: ["registerChannel", "registerCli", "registerTool"] },
  { mode: "discovery", steps: "runtime cli", kept: ["registerChannel", "registerCli"] },
  { mode: "tool-discovery", steps: "full", kept: ["registerTool"] },
  { mode: "setup-only", steps: "runtime", kept: ["registerChannel"] },
  { mode: "setup-runtime", steps: "runtime", kept: ["registerChannel"] },
  { mode: "cli-metadata", steps: "cli", kept: ["registerCli"] },
])("takes a channel's entry through its steps for $mode", ({ mode, steps, kept }) =>
  Effect.gen(function* () {
    const ran: string[] = [];
    const entry = defineChannelPluginEntry({
      id: "p",
      name: "Chat",
      description: "A channel",
      plugin: channel("chat"),
      setRuntime: (runtime) => void ran.push(runtime.version && "runtime"),
      registerCliMetadata: (api) => void [ran.push("cli"), api.registerCli(f, { commands: ["talk"] })],
      registerFull: (api) => void [ran.push("full"), api.registerTool(echoTool("x"))],
    });
    expect((yield* load([{ entry }], mode)).kept()).toEqual(kept);
    expect(ran.join(" ")).toBe(steps);
  }),
);

describe("the file that a pass imports", () => {
  const marks = (name: string) => `export default (api) => {
    api.registerCli(() => {}, { commands: ["${name}"] });
    api.registerProvider({ id: "${name}" });
  };`;
  const pluginWith = (names: string[], setup = marks("setup")) =>
    writePlugin(scratch(), "p", {
      source: marks("main"),
      files: { ...Object.fromEntries(names.map((name) => [`${name}.js`, marks(name)])), "setup.js": setup },
      openclaw: names.includes("setup") ? { setupEntry: "./setup.js" } : {},
    });
  const marked = ({ registry }) => [...new Set([...registry.values()].flat().flatMap(({ names }) => names))].join();

  it.scoped.each([
    { has: [], imports: ["main", "main", "main", "", "main"] },
    { has: ["setup-api"], imports: ["main", "main", "main", "setup-api", "main"] },
    { has: ["setup", "setup-api", "cli-metadata"], imports: ["main", "setup", "setup", "setup", "cli-metadata"] },
  ])("is chosen among $has", ({ has, imports }) =>
    Effect.gen(function* () {
      const modes = yield* openModes([pluginWith(has)]);
      const passes = ["full", "setup-only", "setup-runtime", "setup-module", "cli-metadata"];
      expect((yield* Effect.forEach(passes, (pass) => modes.load(pass))).map(marked)).toEqual(imports);
    }),
  );

  it.scoped.each(["setup-only", "setup-runtime"])("may be a bare { plugin }, which the host registers in %s", (pass) =>
    Effect.gen(function* () {
      const setup = `import { defineSetupPluginEntry } from "openclaw/plugin-sdk/channel-core";
        export default defineSetupPluginEntry({ id: "chat", config: { listAccountIds() {}, resolveAccount() {} } });`;
      const loaded = yield* load([pluginWith(["setup"], setup)], pass);
      expect(loaded.kept()).toEqual(["registerChannel"]);
      expect(marked(loaded)).toBe("chat");
    }),
  );

  it.scoped("is none for the setup module, when the manifest says that set-up needs no code", () =>
    Effect.gen(function* () {
      const { services } = yield* openModes([pluginWith(["setup-api"])]);
      const [found] = Context.get(services, PluginCatalog).plugins;
      const plugin = { ...found, manifest: { ...found.manifest, setup: { requiresRuntime: false } } };
      const snapshot = yield* Context.get(services, RegistrationModes).extend(emptySnapshot, plugin, "setup-module", f);
      expect(snapshot.outcomes.get("p")).toMatchObject({ status: "loaded", files: [] });
    }),
  );
});

it.scoped("runs the setup module with no config, runtime or log, even when the plugin's config is invalid", () =>
  Effect.gen(function* () {
    const apis: any[] = [];
    const register = (api) => [apis.push(api), api.logger.error("Unheard"), api.registerConfigMigration(f)];
    const plugin = inline("p", register, { configSchema: { type: "object", required: ["renamed"] } });
    const loaded = yield* load([plugin], "setup-module", { entries: { p: { config: { old: 1 } } } });
    const [{ registrationMode, config, pluginConfig, runtime }] = apis;
    expect([registrationMode, config, pluginConfig, runtime]).toEqual(["setup-only", {}, {}, {}]);
    expect(loaded.kept()).toEqual(["registerConfigMigration"]);
    expect(loaded.logs).toEqual([]);
  }),
);

it.scoped("gives no runtime in cli-metadata", () =>
  Effect.gen(function* () {
    const runtimes: unknown[] = [];
    yield* load([inline("p", (api) => runtimes.push(api.runtime))], "cli-metadata");
    expect(runtimes).toEqual([{}]);
  }),
);

it.scoped("does not let tool-discovery go without a policy that is registered in full mode alone", () =>
  Effect.gen(function* () {
    const register = (api) => {
      api.registerTool(echoTool("x"));
      if (api.registrationMode === "full") api.registerTrustedToolPolicy({ id: "x", description: "d", evaluate: f });
    };
    const loaded = yield* load(
      [inline("p", register, { contracts: { trustedToolPolicies: ["x"] } })],
      "tool-discovery",
    );
    expect(loaded.kept()).toEqual(["registerTool", "registerTrustedToolPolicy"]);
  }),
);

it.scoped("takes a discovery snapshot without touching the live registry, its diagnostics or its modules", () =>
  Effect.gen(function* () {
    const source = `let loads = 0;
      export default (api) => {
        loads++;
        api.registerTool({ name: "loads", parameters: {}, execute: () => ({ content: [], details: loads }) });
        api.registerService({ id: "s", start() { api.logger.info("started"); } });
        if (api.registrationMode !== "discovery") return;
        api.on("before_tool_call", () => ({ block: true }));
        api.on("misspelt", () => {});
      };`;
    const host = yield* openHost([writePlugin(scratch(), "p", { source })]);
    const state = () => [
      [...host.live().registry].map(([key, list]) => [key, [...list]]),
      host.diagnostics(),
      [...host.logs],
    ];
    const before = state();

    const snapshot = yield* Effect.scoped(host.modes.snapshot("discovery"));
    expect([...snapshot.registry.keys()]).toEqual(["registerTool", "registerService", "on"]);
    expect(snapshot.diagnostics().map(({ code }) => code)).toContain("hook_unknown");
    expect(state()).toEqual(before);
    expect((yield* host.tools.invoke("loads", {})).details).toBe(1);
  }),
);

it.scoped.each([
  [{ activation: { onCapabilities: ["hook"] } }, ["on", "on"]],
  [{}, ["on"]],
])("looks in full mode for hooks that tool-discovery did not yield, under the manifest %j", ([manifest, kept]) =>
  Effect.gen(function* () {
    const register = (api) => {
      api.on("after_tool_call", f);
      if (api.registrationMode === "full") api.on("before_tool_call", f);
    };
    expect((yield* load([inline("p", register, manifest)], "tool-discovery")).kept()).toEqual(kept);
  }),
);

it.scoped("looks in full mode for declared middleware too, although a policy has turned up", () =>
  Effect.gen(function* () {
    const register = (api) => {
      api.registerTrustedToolPolicy({ id: "x", description: "d", evaluate: f });
      if (api.registrationMode === "full") api.registerAgentToolResultMiddleware(f);
    };
    const contracts = { trustedToolPolicies: ["x"], agentToolResultMiddleware: ["openclaw", "codex"] };
    const loaded = yield* load([inline("p", register, { contracts })], "tool-discovery");
    expect(loaded.kept()).toContain("registerAgentToolResultMiddleware");
  }),
);

it.scoped(
  "gives an application what the plugins that it picks register in a mode, and leaves the running ones alone",
  () =>
    Effect.gen(function* () {
      const byMode = (id: string) =>
        inline(id, (api) => {
          api.registerTool(echoTool(`${id}_${api.registrationMode}`));
          if (id === "bad" && api.registrationMode !== "full") throw new Error("no");
        });
      const { options } = hostOptions({ plugins: ["a", "b", "bad"].map(byMode) });
      const services = yield* Layer.build(nodeHost(options));
      const loaded = yield* Context.get(services, RegistrationModes).loadIn("discovery", (id) => id !== "b");
      expect(loaded.plugins).toEqual([
        { id: "a", status: "loaded" },
        { id: "bad", status: "error" },
      ]);
      expect(loaded.registrations("registerTool")).toMatchObject([{ pluginId: "a", args: [{ name: "a_discovery" }] }]);
      expect(loaded.diagnostics().filter(({ level }) => level === "error")).toMatchObject([{ pluginId: "bad" }]);
      const running = yield* Context.get(services, Tools).list();
      expect(running.map(({ name }) => name).sort()).toEqual(["a_full", "b_full", "bad_full"]);
    }),
);
