import { expect, it, vi } from "vitest";
import * as bundledSchemas from "../../src/adapters/plugin-sdk/bundled-channel-config-schema.js";
import { noteChannelLookupFailure, noteChannelLookupSummary } from "../../src/adapters/plugin-sdk/setup-runtime.js";
import { formatCliCommand, formatDocsLink } from "../../src/adapters/plugin-sdk/setup-tools.js";
import { startHost, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { bundledChannel } from "./support.js";

it("a bundled setup entry loads its secrets only when they are asked for", async () => {
  const source = `import { defineBundledChannelSetupEntry } from "openclaw/plugin-sdk/channel-entry-contract";
    export default (api) => {
      globalThis.said = api.logger.info;
      const entry = defineBundledChannelSetupEntry({
        importMetaUrl: import.meta.url,
        plugin: { specifier: "./missing.js" },
        secrets: { specifier: "./secrets.js", exportName: "secrets" },
      });
      api.logger.info("defined");
      api.logger.info(entry.loadSetupSecrets().field);
    };`;
  const files = { "secrets.js": `globalThis.said("loaded"); export const secrets = { field: "token" };` };
  vi.stubGlobal("said", undefined);
  const host = await startHost({ plugins: [writePlugin(scratch(), "p", { source, files })] });
  vi.unstubAllGlobals();
  const told = host.logs.filter(({ source }) => source === "p").map(({ message }) => message);
  expect(told).toEqual(["defined", "loaded", "token"]);
});

it("registerSetupRuntime does not run for a channel that is disabled", async () => {
  const plugins = [writePlugin(scratch(), "chat", bundledChannel("chat", { early: `throw new Error("it ran");` }))];
  const host = await startHost({ plugins, config: { channels: { chat: { enabled: false } } } });
  expect(host.logs.filter(({ message }) => /it ran|^chat /.test(message))).toEqual([]);
  expect((await host.channels.status()).channelOrder).toEqual(["chat"]);
});

it("the bundled channels' schemas check a section's shared settings", () => {
  const { DmPolicySchema, ToolPolicySchema } = bundledSchemas;
  expect(["pairing", "anyone"].map((policy) => DmPolicySchema.safeParse(policy).success)).toEqual([true, false]);
  expect([["exec"], "exec"].map((deny) => ToolPolicySchema.safeParse({ deny }).success)).toEqual([true, false]);
});

it("a vendor's schema checks who may write, in each account too, and keeps the vendor's own keys", () => {
  const section = { botToken: "t", accounts: { work: { dmPolicy: "open", streaming: true } } };
  expect(bundledSchemas.SlackConfigSchema.parse(section)).toEqual(section);
  expect(bundledSchemas.SlackConfigSchema.safeParse({ accounts: { work: { dmPolicy: "all" } } }).success).toBe(false);
});

it("the set-up tools format a command and a link", () => {
  expect(formatCliCommand("openclaw channels status")).toMatch(/ channels status$/);
  expect(formatDocsLink("/channels/irc", "IRC")).toMatch(/https:\/\/\S+\/channels\/irc/);
});

it("look-up notes tell what was found, what was not and what failed, and nothing for no entries", async () => {
  const note = vi.fn();
  const about: any = { prompter: { note }, label: "Rooms" };
  await noteChannelLookupSummary({ ...about, resolvedSections: [] });
  await noteChannelLookupSummary({
    ...about,
    resolvedSections: [{ title: "Found", values: ["lobby"] }],
    unresolved: ["attic"],
  });
  await noteChannelLookupFailure({ ...about, error: new Error("offline") });
  expect(note.mock.calls).toEqual([
    [expect.stringMatching(/Found.*lobby.*attic/s), "Rooms"],
    [expect.stringContaining("offline"), "Rooms"],
  ]);
});
