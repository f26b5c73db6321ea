import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startHost, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";

const lab = {
  manifest: {
    configSchema: { type: "object", required: ["url"], properties: { url: {} }, additionalProperties: false },
  },
  source: `export default (api) => api.registerTool({
    name: "show", parameters: { type: "object" }, execute: () => ({ content: [], details: api.pluginConfig }),
  });`,
  files: {
    "setup-api.js": `export default (api) => {
      api.registerConfigMigration((config) => {
        const entry = config.plugins.entries.lab;
        entry.config = { url: entry.config.endpoint };
        return { config, changes: ["Renamed endpoint to url."] };
      });
      api.registerAutoEnableProbe(({ config }) => config.plugins.entries.lab.config.url);
    };`,
  },
};

it("migrates and probes at start-up and at each reload, and leaves the file alone", async () => {
  const dir = scratch();
  writePlugin(join(dir, ".openclaw/extensions"), "lab", lab);
  const configure = (endpoint: string) =>
    writeFiles(dir, {
      "chela.json5": {
        agents: { defaults: { workspace: dir } },
        plugins: { entries: { lab: { config: { endpoint } } } },
      },
    });
  const config = join(configure("first"), "chela.json5");
  const host = await startHost({ config });
  expect((await host.tools.invoke("show")).details).toEqual({ url: "first" });
  expect((await host.plugins.reload()).pluginIds).toEqual([]);

  configure("second");
  await host.plugins.reload();
  expect((await host.tools.invoke("show")).details).toEqual({ url: "second" });
  expect(readFileSync(config, "utf8")).not.toMatch(/"(url|enabled)"/);

  configure("");
  await host.plugins.reload();
  expect(await host.tools.list()).toEqual([]);
});
