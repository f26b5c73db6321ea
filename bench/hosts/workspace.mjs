import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { writePlugins } from "./plugins.mjs";
import { freePort } from "./postgres.mjs";
import { launch } from "./process.mjs";

const merged = (base, more = {}) => ({
  ...base,
  ...Object.fromEntries(
    Object.entries(more).map(([key, value]) => [key, typeof base[key] === "object" ? merged(base[key], value) : value]),
  ),
});

/** Gives `use` a scratch home with plugins and a config, and a way to run the subject in it. Caches last as it does. */
export const withWorkspace = async (subject, pluginCount, node, use) => {
  const home = mkdtempSync(join(tmpdir(), "chela-bench-"));
  const remove = () => rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  process.on("exit", remove);

  const plugins = writePlugins(join(home, "plugins"), pluginCount, subject.heavy);
  const pluginIds = plugins.map(({ id }) => id);
  const all = [...plugins, ...(subject.published ?? [])];
  const [port, token] = [await freePort(), randomUUID()];
  const [configPath, stateDir] = [join(home, "config.json"), join(home, "state")];
  const config = {
    gateway: { mode: "local", port, bind: "loopback", auth: { mode: "token", token }, controlUi: { enabled: false } },
    plugins: {
      allow: all.map(({ id }) => id),
      load: { paths: all.map(({ folder }) => folder) },
      entries: Object.fromEntries(pluginIds.map((id) => [id, { enabled: true }])),
      slots: { memory: "none" },
    },
    ...subject.config?.(home),
  };
  writeFileSync(configPath, JSON.stringify(merged(config, subject.more), null, 2));

  const env = {
    PATH: `${dirname(node)}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: home,
    CHELA_CONFIG_PATH: configPath,
    CHELA_STATE_DIR: stateDir,
    OPENCLAW_CONFIG_PATH: configPath,
    OPENCLAW_STATE_DIR: stateDir,
    ...subject.env,
  };
  const run = (...args) => launch(node, [subject.entry, ...args], { cwd: home, env });
  const result = await use({ name: subject.name, pluginIds, port, token, stateDir, run });
  process.off("exit", remove);
  remove();
  return result;
};

/** The same for several at once. Each of `wanted` is a subject and its number of plugins. */
export const withWorkspaces = ([first, ...rest], node, use, open = []) =>
  first
    ? withWorkspace(...first, node, (workspace) => withWorkspaces(rest, node, use, [...open, workspace]))
    : use(open);
