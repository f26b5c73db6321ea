import { expect, it } from "vitest";
import { echoTool } from "../../support/host.js";
import { entry } from "../../support/kit.js";
import { brief, findings, folder } from "./support.js";

const inMode = (plugin, mode: string) => findings(plugin, "registration", { only: `in ${mode} mode` });

it("passes a plugin that opens handles in full alone, and lets short timers fire", async () => {
  const body = `setTimeout(() => {}, 5); process.stdout.write(""); AbortSignal.timeout(60000);
    if (api.registrationMode === "full") setInterval(() => {}, 1000);`;
  expect(await findings(folder(body), "registration")).toEqual([]);
});

it("finds a handle that a module opens as it is imported, in its own line", async () => {
  const files = { "index.ts": "type A = 1;\n\nsetInterval(() => {}, 1000).unref();\nexport default () => {};" };
  const found = await inMode(folder("", "", { files, openclaw: { extensions: ["./index.ts"] } }), "discovery");
  expect(found).toMatchObject([
    {
      level: "error",
      code: "contract_handle_opened",
      location: { file: expect.stringMatching(/index\.ts$/), line: 3 },
    },
  ]);
});

it("does not lay a load in full on tool-discovery, where the host falls back to it", async () => {
  const body = `if (api.registrationMode !== "full") return; setInterval(() => {}, 1000); api.on("before_tool_call", () => {});`;
  const manifest = { activation: { onCapabilities: ["hook"] } };
  expect(await inMode(folder(body, "", { manifest }), "tool-discovery")).toEqual([]);
});

it.each(["setup-only", "setup-runtime", "cli-metadata"])(
  "a handle is an error in %s, whoever meets that mode",
  async (mode) => {
    const body = `if (api.registrationMode === "${mode}") readFile(api.source).then(() => setInterval(() => {}, 1000));`;
    const manifest = { cliCommands: [{ name: "c", description: "C" }] };
    const plugin = folder(body, 'import { readFile } from "node:fs/promises";', { manifest });
    expect(brief(await inMode(plugin, mode))).toEqual(["error contract_handle_opened"]);
  },
);

it.each([
  ["hook_unknown", `api.on("before_tool_cal", () => {})`],
  ["hook_unknown", `api.registerHook(["command:new", "comand:reset"], () => {}, { name: "h" })`],
  ["registration_invalid", `api.registerService({ id: "no-start" })`],
])("finds %s in a mode other than full (%#)", async (code, call) => {
  const plugin = folder(`if (api.registrationMode === "discovery") ${call};`);
  expect(brief(await inMode(plugin, "discovery"))).toEqual([`error ${code}`]);
});

it("takes no family, channel's event or event of the plugin's own for a misspelling", async () => {
  const plugin = folder(`api.registerHook(["command", "message:sent", "acme:built"], () => {}, { name: "h" });`);
  expect(await inMode(plugin, "full")).toEqual([]);
});

const cli = `api.registerCli(() => {}, { commands: ["c"] });`;
const needsRuntime = "api.runtime.state.resolveStateDir();";
const failsInSetup = `if (api.registrationMode.startsWith("setup")) throw new Error("no");`;

it.each([
  ["error", "discovery", `if (api.registrationMode !== "full") throw new Error("no");`, {}],
  ["error", "cli-metadata", needsRuntime + cli, {}],
  ["warn", "cli-metadata", needsRuntime, {}],
  ["warn", "cli-metadata", needsRuntime + cli, { cliCommands: [{ name: "c", description: "C" }] }],
  ["error", "setup-only", failsInSetup, { channels: ["chat"] }],
  ["error", "setup-runtime", failsInSetup, { channels: ["chat"] }],
  ["warn", "setup-only", failsInSetup, {}],
])(
  "a failed load is at level %s in %s, as that mode reaches the plugin or not (%#)",
  async (level, mode, body, manifest) => {
    expect(brief(await inMode(folder(body, "", { manifest }), mode))).toEqual([`${level} contract_load_failed`]);
  },
);

it("finds a plugin that registers only once", async () => {
  let loads = 0;
  const once = entry((api) => void (loads++ || api.registerTool(echoTool("t"))));
  expect(await inMode(once, "full")).toMatchObject([
    { code: "contract_registration_unstable", message: expect.stringContaining("lacks registerTool(t)") },
  ]);
});
