import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { scratch, writeFiles } from "../../support/scratch.js";
import { outputOf } from "../run.js";

/** `ip` is in an sbin folder, which a user's PATH may lack. */
export const PATH = [process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter);

/**
 * Runs a command whose only network is its own loopback. Whatever it starts ends with it, because it is the first
 * process of its own PID namespace.
 */
export const isolated = (command: string[], options = {}) => {
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const unshare = ["unshare", ...asRoot, "--net", "--pid", "--kill-child"];
  const withLoopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  return outputOf([...unshare, ...withLoopback, ...command], { env: { PATH }, timeout: 120_000, ...options });
};

export const requireSandbox = () =>
  isolated(["true"]).catch(({ message }) => {
    throw new Error(
      "Some published plugins reach outward by default, so they run only in a network namespace, and none could be " +
        "made. It takes Linux with unshare (util-linux) and ip (iproute2), and either root or unprivileged user " +
        `namespaces.\n${message}`,
    );
  });

/** Has `script` make one visit to a host that has only these plugins, in a scratch home, and gives what it saw. */
export const visitInSandbox = async (given, visit, script = "visit.mjs") => {
  const plugins = [given].flat();
  const merged = (key: string) => Object.assign({}, ...plugins.map((plugin) => plugin[key]));
  // `required` also starts a plugin whose manifest would have it wait until it is needed.
  const entry = { enabled: true, required: true, hooks: { allowConversationAccess: true } };
  const home = scratch();
  writeFiles(home, {
    "visit.json": visit,
    "workspace/.keep": "",
    "chela.json5": {
      agents: { defaults: { workspace: join(home, "workspace") } },
      plugins: {
        load: { paths: plugins.flatMap(({ path }) => path ?? []) },
        slots: merged("slots"),
        entries: Object.fromEntries(plugins.map(({ id, config }) => [id, { ...entry, config }])),
      },
    },
  });
  const env = { PATH, HOME: home, TMPDIR: home, CHELA_CONFIG_PATH: join(home, "chela.json5"), ...merged("env") };
  const command = [process.execPath, join(import.meta.dirname, script), "visit.json", "seen.json"];
  await isolated(command, { cwd: home, env });
  return JSON.parse(readFileSync(join(home, "seen.json"), "utf8"));
};
