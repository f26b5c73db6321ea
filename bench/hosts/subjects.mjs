// What is measured. Each takes OpenClaw's config and command line, and `config` is what it needs beyond the shared part.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";

export const bare = { name: "bare node:http", entry: join(import.meta.dirname, "../programs/bare-server.mjs") };

export const chela = { name: "Chela", entry: join(import.meta.dirname, "../../dist/adapters/bin/chela.js") };

/** Its bundled plugins, its UI and its background work are off, so that it has only the job that Chela has. */
export const openclaw = (folder) => {
  const manifest = join(folder, "package.json");
  const { name, version, bin } = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")) : {};
  if (name !== "openclaw") throw new Error(`${folder} is not OpenClaw. Give the path of node_modules/openclaw.`);
  return {
    name: `OpenClaw ${version}`,
    entry: join(folder, bin.openclaw),
    config: (home) => ({
      agents: { defaults: { workspace: join(home, "workspace"), skipBootstrap: true, heartbeat: { every: "0m" } } },
      discovery: { mdns: { mode: "off" } },
      logging: { file: join(home, "openclaw.log") },
      models: { [semver.lt(version, "2026.9.0") ? "pricing" : "catalogRefresh"]: { enabled: false } },
      update: { checkOnStart: false },
    }),
    env: {
      OPENCLAW_DISABLE_BONJOUR: "1",
      OPENCLAW_DISABLE_BUNDLED_PLUGINS: "1",
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_NO_RESPAWN: "1",
    },
  };
};
