// What is measured. Each takes OpenClaw's config and command line, and `config` is what it needs beyond the shared part.
// `loadedIds` asks a running gateway which plugins' code it has run without an error.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import semver from "semver";

export const bare = { name: "bare node:http", entry: join(import.meta.dirname, "../programs/bare-server.mjs") };

const answerTo = async ({ name, run }, method) => {
  const call = run("gateway", "call", method, "--json");
  const [status, answer] = await Promise.all([call.ended, text(call.stdout)]);
  if (status !== 0) throw new Error(`${method} on ${name} ended with ${status}.\n${call.lastOutput()}`);
  return JSON.parse(answer);
};

export const chela = {
  name: "Chela",
  entry: join(import.meta.dirname, "../../dist/adapters/bin/chela.js"),
  /** Starts a plugin whose manifest would have it wait until it is needed. */
  eagerEntry: { required: true },
  loadedIds: async (workspace) =>
    (await answerTo(workspace, "plugins.list")).plugins
      .filter(({ status, imported, activity }) => status === "loaded" && imported && !activity.idleChannels)
      .map(({ id }) => id),
};

/** Its bundled plugins, its UI and its background work are off, so that it has only the job that Chela has. */
export const openclaw = (folder) => {
  const manifest = join(folder, "package.json");
  const { name, version, bin } = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")) : {};
  if (name !== "openclaw") throw new Error(`${folder} is not OpenClaw. Give the path of node_modules/openclaw.`);
  return {
    name: `OpenClaw ${version}`,
    entry: join(folder, bin.openclaw),
    loadedIds: async (workspace) => (await answerTo(workspace, "health")).plugins.loaded,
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
