import { renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { changedPaths, revertIn } from "../../src/domain/data.js";
import { formatDiagnostic } from "../../src/domain/diagnostics/diagnostic.js";
import { classOf, needsRestart, rules } from "../../src/domain/reload/classes.js";
import { POLL_MS } from "../../src/layers/lifecycle/config-watch.js";
import { inline, refusal, startHost } from "../support/host.js";
import { fc } from "../support/property.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { answering, configFile, liveHost, twoLooks } from "./support.js";

const OWN = "plugins.entries.p.config";
const own = (config: object, more = {}) => ({ plugins: { entries: { p: { config } } }, ...more });
const showing = (more = (_api): unknown => undefined, manifest = {}) =>
  inline(
    "p",
    (api) => {
      api.registerTool(answering("config", () => api.pluginConfig));
      more(api);
    },
    { contracts: { tools: ["config"] }, ...manifest },
  );

describe("a changed key", () => {
  const withRules = (given) => (api) => api.registerReload(given);

  it.each([
    ["in the plugin's own config", undefined, own({ a: 1 }), "reload"],
    ["in its channel", undefined, { channels: { chat: { a: 1 } } }, "reload"],
    [
      "in its grants",
      withRules({ noopPrefixes: ["plugins"] }),
      { plugins: { entries: { p: { hooks: { timeoutMs: 5 } } } } },
      "reload",
    ],
    ["that it calls hot", withRules({ hotPrefixes: ["mine"] }), { mine: { a: 1 } }, "reload"],
    [
      "that its service names",
      (api) => api.registerService({ id: "s", start() {}, reload: { configPrefixes: ["mine.a"] } }),
      { mine: { a: 1 } },
      "reload",
    ],
    ["that it calls a no-op", withRules({ noopPrefixes: ["mine", OWN] }), own({ a: 1 }, { mine: 1 }), "nothing"],
    [
      "under a longer no-op",
      withRules({ restartPrefixes: ["mine"], noopPrefixes: ["mine.a"] }),
      { mine: { a: 1 } },
      "nothing",
    ],
    [
      "that the host reads live",
      undefined,
      { tools: { deny: ["x"] }, gateway: { trustedProxies: ["10.0.0.1"] } },
      "nothing",
    ],
    ["that it says needs a restart", withRules({ restartPrefixes: [`${OWN}.a`] }), own({ a: 1 }), "restart"],
    ["that only begins like a rule", withRules({ noopPrefixes: ["mine"] }), { mineral: 1 }, "restart"],
    [
      "of the listener, whatever a plugin says",
      withRules({ noopPrefixes: ["gateway.port"] }),
      { gateway: { port: 1 } },
      "restart",
    ],
  ])("%s", async (_name, register, config, expected) => {
    const file = configFile();
    const plugins = [showing(register, { channels: ["chat"] }), inline("bystander", () => {})];
    const host = await startHost({ config: file.path, plugins });
    file.write(config);
    expect(await host.plugins.reload()).toMatchObject({
      pluginIds: expected === "reload" ? ["p"] : [],
      restartRequired: expected === "restart",
    });
    expect((await host.plugins.reload()).pluginIds).toEqual([]);
  });

  it("owes a restart until it is taken back", async () => {
    const file = configFile();
    const host = await startHost({ config: file.path });
    file.write({ gateway: { auth: { token: "very-secret-token" } } });
    await host.plugins.reload();
    expect((await host.plugins.reload()).restartRequired).toBe(true);
    expect(await host.diagnostics()).toMatchObject([{ message: expect.stringMatching(/: gateway.auth.token.$/) }]);
    file.write({});
    expect((await host.plugins.reload()).restartRequired).toBe(false);
    expect(await host.diagnostics()).toEqual([]);
  });

  it("of the tool policy holds from the next call", async () => {
    const file = configFile();
    const host = await startHost({ config: file.path, plugins: [showing()] });
    await host.tools.invoke("config");
    file.write({ tools: { deny: ["config"] } });
    await host.plugins.reload();
    expect((await refusal(host.tools.invoke("config"))).code).toBe("tool_not_found");
  });

  it.each([
    ["emptied", (path) => writeFileSync(path, "\n")],
    ["removed", rmSync],
  ])("is not lost with a file that is %s, until that says so with braces", async (_name, lose) => {
    const home = scratch({ ".chela/chela.json5": { tools: { deny: ["config"] } } });
    const path = join(home, ".chela/chela.json5");
    let edit: any;
    const editor = showing((api) => {
      edit = () => api.runtime.config.mutateConfigFile({ mutate: (draft) => Object.assign(draft, { ui: { a: 1 } }) });
    });
    const host = await startHost({ config: undefined, env: { HOME: home }, plugins: [editor] });
    lose(path);
    await expect(edit()).rejects.toThrow();
    expect((await refusal(host.plugins.reload())).code).toBe("config_unreadable");
    expect((await refusal(host.tools.invoke("config"))).code).toBe("tool_not_found");
    writeFileSync(path, "{}");
    await host.plugins.reload();
    await host.tools.invoke("config");
  });

  it("brings up a plugin that had lacked it, and leaves one serving that it would break", async () => {
    const file = configFile();
    const configSchema = { type: "object", required: ["key"] };
    const host = await startHost({ config: file.path, plugins: [showing(undefined, { configSchema })] });
    file.write(own({ key: 1 }));
    await host.plugins.reload();
    expect(await host.diagnostics()).toEqual([]);
    file.write(own({}));
    await host.plugins.reload();
    expect((await host.tools.invoke("config")).details).toEqual({ key: 1 });
    expect(await host.diagnostics()).toMatchObject([
      { code: "reload_failed", fix: expect.stringContaining(`${OWN}.key`) },
    ]);
  });

  it.each([
    ["cut short", '{ tools: { deny: ["config"', "config_syntax"],
    [
      "with a rule that is not enforced",
      { tools: { deny: ["config"], byProvider: { x: { deny: ["y"] } } } },
      "config_unsupported",
    ],
    [
      "that requires an absent plugin",
      { tools: { deny: ["config"] }, plugins: { entries: { x: { required: true } } } },
      "plugin_required",
    ],
  ])("in a file %s changes nothing", async (_name, config, code) => {
    const file = configFile();
    const host = await startHost({ config: file.path, plugins: [showing()] });
    file.write(config);
    expect((await refusal(host.plugins.reload("p"))).code).toBe(code);
    await host.tools.invoke("config");
    expect(await host.diagnostics()).toMatchObject([{ code, message: expect.stringContaining("not in force") }]);
    expect(formatDiagnostic((await host.diagnostics())[0]).split(file.path).length).toBeLessThan(3);
    file.write({});
    await host.plugins.reload();
    expect(await host.diagnostics()).toEqual([]);
  });
});

describe("a gateway's watch", () => {
  const RELOADED = "Reloaded the plugin p.";
  const watching = (config: unknown = {}, plugin = showing()) =>
    Effect.tap(liveHost([plugin], config), (host) => Effect.zipRight(host.lifecycle.started, host.serve()));

  it.scoped("acts on a file once it has stood still", () =>
    Effect.gen(function* () {
      const host = yield* watching();
      host.configure("{ plugins: ");
      yield* TestClock.adjust(POLL_MS);
      host.configure(own({ a: 1 }));
      yield* twoLooks;
      yield* host.said.until(RELOADED);
      expect(yield* host.call("config")).toEqual({ a: 1 });
      expect(host.said.entries).toEqual([RELOADED]);
    }),
  );

  it.scoped("sees a file that is replaced, and one that is included later and mended", () =>
    Effect.gen(function* () {
      const host = yield* watching();
      const dir = writeFiles(dirname(host.file), { next: { $include: "./part.json5" }, "part.json5": "{ broken" });
      renameSync(join(dir, "next"), host.file);
      yield* twoLooks;
      yield* host.said.until("config_syntax");
      writeFiles(dir, { "part.json5": own({ a: 2 }) });
      yield* twoLooks;
      yield* host.said.until(RELOADED);
      expect(yield* host.call("config")).toEqual({ a: 2 });
    }),
  );

  it.scoped("waits while the gateway is suspended", () =>
    Effect.gen(function* () {
      const host = yield* watching();
      const { suspensionId }: any = yield* host.suspension.prepare({ requestId: "r" });
      host.configure(own({ a: 1 }));
      yield* TestClock.adjust(10_000);
      expect(host.said.entries).toEqual([]);
      yield* host.suspension.resume(suspensionId);
      yield* twoLooks;
      yield* host.said.until(RELOADED);
    }),
  );

  it.scoped.each([
    { mode: "hybrid", more: { unknown: 1 }, applied: true, restarts: true },
    { mode: "hybrid", more: {}, applied: true, restarts: false },
    { mode: "hot", more: { unknown: 1 }, applied: true, restarts: false },
    { mode: "restart", more: {}, applied: true, restarts: true },
    { mode: "off", more: { unknown: 1 }, applied: false, restarts: false },
  ])("in the mode $mode, with $more", ({ mode, more, applied, restarts }) =>
    Effect.gen(function* () {
      const gateway = { reload: { mode } };
      const host = yield* watching({ gateway });
      const restart = yield* Effect.fork(host.lifecycle.restartRequested);
      host.configure(own({ a: 1 }, { gateway, ...more }));
      yield* twoLooks;
      if (applied) yield* host.said.until(RELOADED);
      yield* twoLooks;
      expect(yield* host.call("config")).toEqual(applied ? { a: 1 } : {});
      if (restarts) expect(yield* Fiber.join(restart)).toBe("the config changed");
      else expect(restart.unsafePoll()).toBeNull();
    }),
  );

  it.scoped("stops reloading a plugin that edits its own config whenever it starts", () =>
    Effect.gen(function* () {
      let starts = 0;
      const restless = showing((api) => {
        const mutate = (draft) => Object.assign(draft, own({ starts: ++starts }));
        api.registerService({ id: "s", start: () => api.runtime.config.mutateConfigFile({ mutate }) });
      });
      const host = yield* watching({}, restless);
      while (!host.said.entries.includes("reload_loop")) yield* twoLooks;
      const settled = starts;
      yield* TestClock.adjust(60_000);
      expect([settled, starts]).toEqual([4, 4]);
    }),
  );

  it.scoped("does not restart for what a plugin writes as it starts, but does for the next edit", () =>
    Effect.gen(function* () {
      const stamping = showing((api) => {
        const mutate = (draft) => Object.assign(draft, { acme: { startedAt: 1 } });
        api.registerService({ id: "s", start: () => api.runtime.config.mutateConfigFile({ mutate }) });
      });
      const host = yield* watching({}, stamping);
      const restart = yield* Effect.fork(host.lifecycle.restartRequested);
      yield* twoLooks;
      yield* host.said.until("restart_required");
      yield* twoLooks;
      expect([host.said.entries.at(-1), restart.unsafePoll()]).toEqual(["reload_loop", null]);
      host.configure({ acme: { port: 1 } });
      yield* twoLooks;
      yield* Fiber.join(restart);
    }),
  );
});

it("takes back any of a config's changes, and leaves the others", () => {
  const key = fc.constantFrom("a", "b", "c");
  const record = (member) => fc.dictionary(key, member, { minKeys: 1, noNullPrototype: true });
  const leaf = fc.constantFrom<unknown>(1, 2, [1]);
  const config = record(fc.oneof(leaf, record(fc.oneof(leaf, record(leaf)))));
  fc.assert(
    fc.property(config, config, key, (before, after, name) => {
      const changes = changedPaths(before, after);
      const revert = (paths) => paths.reduce((value, path) => revertIn(value, path, before), after);
      expect(revert(changes)).toStrictEqual(before);
      const left = changedPaths(before, revert(changes.filter((path) => path.at(-1) === name)));
      expect(new Set(left)).toEqual(new Set(changes.filter((path) => path.at(-1) !== name)));
    }),
  );
});

describe("reload classes", () => {
  const key = fc.constantFrom("a", "ab", "b");
  const path = fc.array(key, { minLength: 1, maxLength: 3 });
  const rule = fc.tuple(path, fc.constantFrom("restart", "hot", "noop"));
  const toRules = (given) => given.flatMap(([prefix, kind]) => rules(kind, [prefix.join(".")], "p"));

  it("go by the first of the longest prefixes of whole keys", () =>
    fc.assert(
      fc.property(path, fc.array(rule), (changed, given) => {
        const byLength = changed.map((_key, at) =>
          given.find(([prefix]) => `${prefix}` === `${changed.slice(0, at + 1)}`),
        );
        const expected = byLength.findLast(Boolean)?.[1];
        expect(classOf(changed, toRules(given))).toBe(expected);
        expect(needsRestart(changed, toRules(given))).toBe(expected === undefined || expected === "restart");
      }),
    ));
});
