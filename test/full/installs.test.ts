import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { beforeAll, expect, it } from "vitest";
import { installHost } from "../../src/adapters/presets/install-host.js";
import { settle } from "../../src/adapters/presets/settle.js";
import { Installs } from "../../src/services/host/installs.js";
import { scratch } from "../support/scratch.js";
import published from "./corpus/plugins.json" with { type: "json" };
import { requireSandbox, visitInSandbox } from "./corpus/sandbox.js";

beforeAll(requireSandbox);

const chosen = [published.brave, published.devclaw, published.graphiti];

it.each<any>(chosen)("$name installs from the registry, and serves from there", async (plugin) => {
  const { name, version, id, expected } = plugin;
  const stateDir = scratch({ "chela.json5": {} });
  // With no other plugin to ask, an install runs no plugin's code, so it needs no sandbox.
  const host = installHost({ config: join(stateDir, "chela.json5"), stateDir }, () => {});
  const installing = Effect.flatMap(Installs, ({ install }) => install({ from: "npm", spec: `${name}@${version}` }));
  expect((await settle(Effect.provide(installing, host))).plugin).toMatchObject({ id, version });
  const files = readdirSync(join(stateDir, "installs"), { recursive: true, encoding: "utf8" });
  expect(files.filter((file) => /node_modules\/openclaw\/dist$/.test(file))).toEqual([]);

  const env = { ...plugin.env, CHELA_STATE_DIR: stateDir };
  const { report, tools } = await visitInSandbox({ ...plugin, env }, { by: "inspect", id });
  expect(report).toMatchObject({
    plugin: { status: "loaded", imported: true, dependencyStatus: { missing: [] } },
    install: { source: "npm", resolvedSpec: `${name}@${version}` },
  });
  expect(tools.map((tool) => tool.name).sort()).toEqual(expected.tools ?? []);
});
