import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { setIn } from "../../src/domain/data.js";
import { methods } from "../../src/domain/registrations/table.js";
import { inline } from "../support/host.js";
import { channel, f, NOT_PROMISED, PASSES, samples } from "./samples.js";
import { at, load, openModes, trusted } from "./support.js";

const rows = Object.entries(samples);

it("has a sample for every method, and a row for every sample", () => {
  expect(methods.toSorted()).toEqual(Object.keys(samples).sort());
});

it.scoped.each(rows)("%s is kept in the passes where it is live, and only there", ([method, sample]) =>
  Effect.gen(function* () {
    const args = sample.valid("x");
    const modes = yield* openModes([trusted((api) => api[method](...args))]);
    for (const pass of PASSES) {
      const loaded = yield* modes.load(pass);
      const live = sample.live.includes(pass);
      expect(loaded.outcome().status).toBe("loaded");
      expect(loaded.faults()).toEqual([]);
      expect(loaded.calls(sample.as ?? method), pass).toMatchObject(live ? [{ calledAs: method }] : []);
      expect(loaded.coded("plugin_not_portable")).toEqual([]);
      // The plugin's own object, so that its methods keep their `this`.
      if (live && !sample.as) expect(loaded.calls(method)[0].args[0]).toBe(args[0]);
      if (!live && !["full", "discovery", "tool-discovery"].includes(pass)) expect(loaded.diagnostics()).toEqual([]);
    }
  }),
);

it.scoped.each(rows.filter(([, { removed }]) => removed))(
  "%s is not portable, unless it is bundled",
  ([method, sample]) =>
    Effect.gen(function* () {
      const plugin = { ...trusted((api) => api[method](...sample.valid("x"))), bundled: false };
      expect((yield* load([plugin])).coded("plugin_not_portable")).toHaveLength(1);
    }),
);

it.scoped.each(rows)("%s is refused without what it needs, and the plugin still loads", ([method, sample]) =>
  Effect.gen(function* () {
    let args: any;
    const modes = yield* openModes([trusted((api) => api[method](...args))]);
    for (const path of sample.needs.split(" ")) {
      for (const wrong of [undefined, 7]) {
        args = setIn(sample.valid("x"), path.split("."), wrong);
        const loaded = yield* modes.load(sample.live[0]);
        expect(loaded.outcome().status).toBe("loaded");
        expect(loaded.kept()).toEqual([]);
        expect(loaded.diagnostics(), `${path} = ${wrong}`).toMatchObject([
          {
            level: "error",
            code: "registration_invalid",
            pluginId: "p",
            registration: expect.stringContaining(method),
          },
        ]);
        const member = /[a-z]\w+$/.exec(path)?.[0];
        if (member && wrong === 7) expect(loaded.diagnostics()[0].message).toContain(member);
      }
    }
  }),
);

it.scoped.each([
  ["registerCommand", { name: "2fast" }],
  ["registerCommand", { name: "two words" }],
  ["registerCommand", { requiredScopes: ["root"] }],
  ["registerCommand", { nativeNames: { discord: {} } }],
  ["registerCommand", { agentPromptGuidance: [{ text: "Be brief", surfaces: [] }] }],
  ["registerCommand", { agentPromptGuidance: [{ text: "Be brief", surfaces: ["elsewhere"] }] }],
  ["registerToolMetadata", { risk: "extreme" }],
  ["registerTrustedToolPolicy", { matcher: ["*"] }],
  ["registerHttpRoute", { auth: "none" }],
  ["registerHttpRoute", { match: "glob" }],
  ["registerInteractiveHandler", { namespace: "a:b" }],
  ["registerNodeHostCommand", { agentTool: { name: "1st", description: "d" } }],
  ["registerNodeHostCommand", { agentTool: { name: "a".repeat(65), description: "d" } }],
  ["registerNodeInvokePolicy", { commands: [] }],
  ["registerSessionExtension", { project: async () => {} }],
  ["registerControlUiDescriptor", { surface: "sidebar" }],
  ["registerControlUiDescriptor", { path: "//elsewhere" }],
  ["registerControlUiDescriptor", { path: "/\t/elsewhere" }],
  ["registerControlUiDescriptor", { path: "/mine/../theirs" }],
  ["registerService", { id: " " }],
  ["registerReload", { hotPrefixes: "plugins" }],
  ["registerMemoryCapability", { publicArtifacts: {} }],
])("refuses %j", ([method, members]: any) =>
  Effect.map(load([trusted((api) => api[method]({ ...samples[method].valid("x")[0], ...members }))]), (loaded) => {
    expect(loaded.kept()).toEqual([]);
    expect(loaded.faults()).toMatchObject([{ message: expect.stringContaining(Object.keys(members)[0]) }]);
  }),
);

it.scoped.each([
  ["registerCommand", { name: "Do-It_2", description: "d", handler: f, agentPromptGuidance: ["Be brief"] }],
  ["registerControlUiDescriptor", { id: "x", name: "An older spelling of label", surface: "tab", path: "/x" }],
  ["registerChannel", { plugin: channel("x") }],
  ["registerTool", () => null],
  ["registerSpeechProvider", () => ({ id: "x" })],
])("accepts another form of %s", ([method, argument]: any) =>
  Effect.map(load([trusted((api) => api[method](argument))]), (loaded) => expect(loaded.kept()).toEqual([method])),
);

it.scoped.each(rows.filter(([, { group }]) => group))("%s is one call under both of its names", ([method, sample]) =>
  Effect.gen(function* () {
    const loaded = yield* load([
      trusted((api) => {
        at(api, sample.group as string)[method](...sample.valid("x"));
        api[method](...sample.valid("x"));
      }),
    ]);
    expect(loaded.kept()).toEqual([method]);
    expect(loaded.faults()).toMatchObject([{ code: "registration_duplicate" }]);
  }),
);

it.scoped("gives a scheduler job its handle", () =>
  Effect.gen(function* () {
    let handle;
    yield* load([
      trusted((api) => {
        handle = api.registerSessionSchedulerJob({ id: "x", sessionKey: "main", kind: "reminder" });
      }),
    ]);
    expect(handle).toEqual({ id: "x", pluginId: "p", sessionKey: "main", kind: "reminder" });
  }),
);

it.scoped("warns of a reload rule that names no prefix", () =>
  Effect.map(load([trusted((api) => api.registerReload({ hotPrefixes: [] }))]), (loaded) =>
    expect(loaded.faults()).toMatchObject([{ level: "warn" }]),
  ),
);

it.scoped("claims the CLI's valid names under their parent, and reports the others", () =>
  Effect.gen(function* () {
    const descriptors = [
      { name: "good", description: "\u001b[31mGood" },
      { name: "-bad", description: "Bad" },
      { name: "blank", description: "\u001b[0m " },
    ];
    const loaded = yield* load([
      trusted((api) => {
        api.registerCli(f, { descriptors, commands: ["good"] });
        api.registerNodeCliFeature(f, { commands: ["good", "tools"] });
      }),
    ]);
    expect(loaded.calls("registerCli").map(({ names }) => names)).toEqual([["good"], ["nodes good", "nodes tools"]]);
    expect(loaded.faults().map(({ message }) => message)).toEqual([
      expect.stringContaining('"-bad"'),
      expect.stringContaining('"blank"'),
    ]);
  }),
);

describe("the calls that act at once", () => {
  const why = expect.stringContaining("inactive");
  const actions = [
    ["session.workflow", "enqueueNextTurnInjection", { enqueued: false, id: "", sessionKey: "main" }, true],
    ["session.workflow", "sendSessionAttachment", { ok: false, error: why }, true],
    ["session.workflow", "scheduleSessionTurn", undefined, true],
    ["session.workflow", "unscheduleSessionTurnsByTag", { removed: 0, failed: 0 }, true],
    ["agent.events", "emitAgentEvent", { emitted: false, reason: why }, false],
    ["runContext", "setRunContext", false, false],
    ["runContext", "getRunContext", undefined, false],
    ["runContext", "clearRunContext", undefined, false],
  ];

  const apiIn = (pass: string, settings = {}) =>
    Effect.gen(function* () {
      const apis: any[] = [];
      const loaded = yield* load([inline("p", (api) => apis.push(api))], pass, settings);
      return { ...loaded, api: apis[0] };
    });

  const notLive = PASSES.filter((pass) => !["full", "discovery", "tool-discovery"].includes(pass));

  it.scoped.each(notLive)("say that nothing was done, also after register, in %s", (pass) =>
    Effect.gen(function* () {
      const { api, coded } = yield* apiIn(pass);
      for (const [group, name, answer, isAsync] of actions as any) {
        expect(at(api, group)[name]).toBe(api[name]);
        const given = api[name]({ sessionKey: "main" });
        expect(given instanceof Promise, name).toBe(isAsync);
        expect(yield* Effect.promise(async () => given), name).toEqual(answer);
      }
      expect(coded("registration_inactive")).toHaveLength(actions.length);
    }),
  );

  it.scoped("refuse an injection from a plugin that may not write the prompt", () =>
    Effect.gen(function* () {
      const { api, faults } = yield* apiIn("full", { entries: { p: { hooks: { allowPromptInjection: false } } } });
      const answer = yield* Effect.promise(() => api.enqueueNextTurnInjection({ sessionKey: "main", text: "Hello" }));
      expect(answer).toMatchObject({ enqueued: false });
      expect(faults()).toMatchObject([{ code: "registration_not_granted" }]);
    }),
  );
});

it.scoped("tells which registrations nothing uses, and says nothing of those that are served", () =>
  Effect.gen(function* () {
    const loaded = yield* load([trusted((api) => rows.map(([method, { valid }]) => api[method](...valid("x"))))]);
    const told = (method) =>
      loaded.coded("registration_inactive").some(({ message }) => message.startsWith(`${method}(`));
    // The last two count only in a plugin's setup module.
    const expected = [...NOT_PROMISED, "registerAutoEnableProbe", "registerConfigMigration"];
    expect(Object.keys(samples).filter(told).sort()).toEqual(expected.sort());
  }),
);
