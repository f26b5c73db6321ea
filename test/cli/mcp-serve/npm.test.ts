import { expect, it } from "vitest";
import { startRegistry } from "../../installs/registry.js";
import { pluginFiles, policy, stateIn } from "../../installs/support.js";
import { user } from "../../support/cli.js";
import { textOf, transports } from "./support.js";

const weather = (version = "1.0.0") =>
  pluginFiles("weather", {
    version,
    says: `"${version} " + JSON.stringify(api.pluginConfig)`,
    pack: { name: "@acme/weather" },
    manifest: { configSchema: { type: "object", required: ["apiKey"] } },
  });

const published = async () => {
  const registry = await startRegistry();
  registry.publish(weather());
  return registry;
};

const LINE = ["--plugin", "npm:@acme/weather", "--plugin-config", `{"apiKey": "\${WEATHER_KEY}"}`];

const ask = async (person, args: string[], env) => {
  const client = await (await transports.stdio(person, args, { ...env, WEATHER_KEY: "k" })).client();
  return textOf(await client.callTool({ name: "weather" }));
};

it("takes one line from npm to a tool, asks the registry only once, and leaves other hosts as they were", async () => {
  const registry = await published();
  const person = user();
  const twoAtOnce = await Promise.all([ask(person, LINE, registry.env), ask(person, LINE, registry.env)]);
  expect(twoAtOnce).toEqual(['1.0.0 {"apiKey":"k"}', '1.0.0 {"apiKey":"k"}']);

  registry.publish(weather("1.1.0"));
  registry.requests.length = 0;
  expect(await ask(person, LINE, registry.env)).toMatch(/^1\.0\.0/);
  expect(registry.requests).toEqual([]);
  expect(await ask(person, LINE.with(1, "npm:@acme/weather@1.1.0"), registry.env)).toMatch(/^1\.1\.0/);

  expect(stateIn(person.home).everything()).toEqual({ config: undefined, records: undefined, folders: [] });
  expect((await person.chela("plugins list --json")).json.plugins).toEqual([]);

  const unconfigured = await person.chela("mcp serve --plugin npm:@acme/weather");
  expect(unconfigured).toMatchObject({ code: 1, stderr: expect.stringMatching(/apiKey.*--plugin-config 'weather=/s) });
});

it("uses a copy that is installed, with the flag's keys over the config's", async () => {
  const registry = await published();
  const person = user({}, { plugins: { entries: { weather: { config: { apiKey: "old", units: "si" } } } } });
  expect((await person.chela("plugins install @acme/weather", { env: registry.env })).code).toBe(0);
  registry.requests.length = 0;
  expect(await ask(person, LINE, registry.env)).toBe('1.0.0 {"apiKey":"k","units":"si"}');
  expect(registry.requests).toEqual([]);
});

const guard = {
  source: `export default (api) => api.on("before_install", () => ({ block: true, blockReason: "Not ours" }));`,
};
const judged = (decision: string) => ({
  security: policy(`() => ({ decision: "${decision}", reason: "Unreviewed" })`).security,
});

it.each([
  ["the install policy blocks", () => user({}, judged("block")), /Unreviewed/],
  ["the install policy warns", () => user({}, judged("warn")), /Unreviewed.*chela plugins install @acme\/weather/s],
  ["a plugin blocks", () => user({ guard }), /Not ours/],
  ["plugins.deny names it", () => user({}, { plugins: { deny: ["weather"] } }), /it is in plugins\.deny/],
  ["another plugin has its id", () => user({ weather: {} }), /already at/],
])("does not serve a package when %s", async (_name, someone, why) => {
  const { env } = await published();
  const run = await someone().chela(["mcp", "serve", ...LINE], { env });
  expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(why) });
});
