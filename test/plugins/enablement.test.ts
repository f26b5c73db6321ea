import { describe, expect, it } from "vitest";
import { settleIds } from "../../src/domain/plugins/candidate.js";
import { decideEnablement, slotsOf } from "../../src/domain/plugins/enablement.js";
import { inline, startHost, writePlugin } from "../support/host.js";
import { fc } from "../support/property.js";
import { scratch } from "../support/scratch.js";

const decide = ({
  origin = "config",
  handedIn = false,
  manifest = {},
  entry = {},
  plugins = {},
  channels = {},
}: any): any => {
  const subject = { origin, handedIn, manifest: { id: "p", configSchema: {}, ...manifest } };
  const settings = { plugins, channels };
  return decideEnablement(subject, entry, {
    settings,
    slots: slotsOf(settings, [subject]),
    configuredProviders: ["acme"],
    platform: "linux",
  });
};

const origins = fc.constantFrom("config", "bundled", "workspace", "global");
const ids = fc.subarray(["p", "q"]);
const situations = fc.record({
  origin: origins,
  handedIn: fc.boolean(),
  manifest: fc.record(
    { kind: fc.constantFrom("memory", "context-engine"), enabledByDefault: fc.boolean() },
    { requiredKeys: [] },
  ),
  entry: fc.record({ enabled: fc.boolean() }, { requiredKeys: [] }),
  plugins: fc.record(
    {
      allow: ids,
      deny: ids,
      slots: fc.record({ memory: fc.constantFrom("p", "q", "none"), contextEngine: fc.constantFrom("p", "legacy") }),
    },
    { requiredKeys: ["slots"] },
  ),
});

describe("whether a plugin is enabled", () => {
  it.each([
    ["a configured plugin, by default", {}, "on"],
    ["a global plugin, by default", { origin: "global" }, "on"],
    ["enabled in its entry", { entry: { enabled: true } }, "explicit"],
    ["in the allow-list", { plugins: { allow: ["p"] } }, "explicit"],
    [
      "in the allow-list by its old id",
      { manifest: { legacyPluginIds: ["was"] }, plugins: { allow: ["was"] } },
      "explicit",
    ],
    ["handed to the host", { handedIn: true }, "explicit"],
    ["enabled, but not in the allow-list", { entry: { enabled: true }, plugins: { allow: ["q"] } }, "off"],
    ["in a slot, but not in the allow-list", { plugins: { allow: ["q"], slots: { contextEngine: "p" } } }, "explicit"],
    ["a workspace plugin, by default", { origin: "workspace" }, "off"],
    ["a workspace plugin in the memory slot", { origin: "workspace", plugins: { slots: { memory: "p" } } }, "off"],
    [
      "a workspace plugin in the context-engine slot",
      { origin: "workspace", plugins: { slots: { contextEngine: "p" } } },
      "explicit",
    ],
    ["a bundled plugin, by default", { origin: "bundled" }, "off"],
    ["a bundled plugin in the allow-list", { origin: "bundled", plugins: { allow: ["p"] } }, "off"],
    ["a bundled plugin that is on by default", { origin: "bundled", manifest: { enabledByDefault: true } }, "on"],
    [
      "a bundled plugin for this platform",
      { origin: "bundled", manifest: { enabledByDefaultOnPlatforms: ["linux"] } },
      "on",
    ],
    [
      "a bundled plugin whose provider is configured",
      { origin: "bundled", manifest: { autoEnableWhenConfiguredProviders: ["acme"] } },
      "on",
    ],
    [
      "a bundled channel that is enabled, outside the allow-list",
      {
        origin: "bundled",
        manifest: { channels: ["c"] },
        channels: { c: { enabled: true } },
        plugins: { allow: ["q"] },
      },
      "explicit",
    ],
    ["a memory plugin outside the slot", { manifest: { kind: "memory" }, entry: { enabled: true } }, "off"],
    ["a memory plugin in the slot", { manifest: { kind: "memory" }, plugins: { slots: { memory: "p" } } }, "explicit"],
    ["a memory plugin handed to a host with no slot set", { manifest: { kind: "memory" }, handedIn: true }, "explicit"],
    [
      "a memory plugin handed to a host with the slot off",
      { manifest: { kind: "memory" }, handedIn: true, plugins: { slots: { memory: "none" } } },
      "off",
    ],
    ["a plugin of both kinds outside the memory slot", { manifest: { kind: ["memory", "context-engine"] } }, "on"],
  ])("%s", (_name, situation, expected) => {
    const { enabled, explicit } = decide(situation);
    expect(enabled ? (explicit ? "explicit" : "on") : "off").toBe(expected);
  });

  it("each off switch beats everything else", () =>
    fc.assert(
      fc.property(situations, (situation) => {
        expect(decide({ ...situation, plugins: { ...situation.plugins, enabled: false } }).enabled).toBe(false);
        expect(decide({ ...situation, plugins: { ...situation.plugins, deny: ["p"] } }).enabled).toBe(false);
        expect(decide({ ...situation, entry: { enabled: false } }).enabled).toBe(false);
      }),
    ));

  it("only a slot gets a plugin past an allow-list that leaves it out", () =>
    fc.assert(
      fc.property(situations, (situation) => {
        const { enabled } = decide({ ...situation, plugins: { ...situation.plugins, allow: ["q"] } });
        return !enabled || Object.values(situation.plugins.slots).includes("p");
      }),
    ));

  it("the config is told of names that match no plugin", async () => {
    const plugins = { entries: { wether: {} }, deny: ["nobody"], slots: { memory: "gone" } };
    const host = await startHost({
      plugins: [inline("weather", () => {}, { requiresPlugins: ["maps"] })],
      config: { plugins, channels: { irc: {}, defaults: {} } },
    });
    expect((await host.diagnostics()).map(({ level, message, fix }) => `${level} ${message} ${fix}`)).toEqual([
      expect.stringMatching(/^warn It needs the plugin "maps"/),
      expect.stringMatching(/^warn plugins.entries.wether .* Did you mean "weather"/),
      expect.stringMatching(/^warn plugins.deny\[0\]/),
      expect.stringMatching(/^error plugins.slots.memory/),
      expect.stringMatching(/^error channels.irc/),
    ]);
  });

  it("a disabled plugin is never imported, and its listing has the fix", async () => {
    const dir = writePlugin(scratch(), "p", { source: "throw new Error('imported')" });
    const host = await startHost({ plugins: [dir], config: { plugins: { deny: ["p"] } } });
    expect(await host.plugins.list()).toMatchObject([
      { status: "disabled", imported: false, activationFix: 'Take "p" out of plugins.deny.' },
    ]);
    expect(await host.diagnostics()).toEqual([]);
  });
});

it("of plugins with one id, the first of the highest origin stands, and every other is reported", () => {
  const rank = (origin) => ["config", "bundled", "workspace", "global"].indexOf(origin);
  const candidates = fc.array(
    fc.record({ origin: origins, manifest: fc.record({ id: fc.constantFrom("a", "b", "c") }) }),
  );
  fc.assert(
    fc.property(candidates, (found: any) => {
      const { kept, shadowed } = settleIds(found);
      expect(kept.length + shadowed.length).toBe(found.length);
      for (const id of new Set(found.map(({ manifest }) => manifest.id))) {
        const [best] = found
          .filter(({ manifest }) => manifest.id === id)
          .sort((a, b) => rank(a.origin) - rank(b.origin));
        expect(kept.find(({ manifest }) => manifest.id === id)).toBe(best);
      }
    }),
  );
});
