// The gateways and their store. A replica is a port and a state folder; a life is one process of it.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { startPostgresIn } from "../hosts/database.mjs";
import { writePlugin } from "../hosts/plugins.mjs";
import { freePort } from "../hosts/postgres.mjs";
import { launch } from "../hosts/process.mjs";
import { connect, request } from "./connection.mjs";
import { until } from "./history.mjs";

const START_LIMIT_MS = 60_000;

const MANIFESTS = {
  work: { contracts: { tools: ["repeat"], workerProviders: ["cloud"] } },
  chat: { channels: ["chat"] },
};

const sourceOf = (name) => readFileSync(join(import.meta.dirname, "plugins", `${name}.mjs`), "utf8");

const writeConfig = (home, token, database) => {
  const paths = Object.entries(MANIFESTS).map(([id, manifest]) =>
    writePlugin(join(home, "plugins"), id, manifest, { "index.js": sourceOf(id), "runner.mjs": sourceOf("runner") }),
  );
  const models = [{ id: "scripted", name: "Scripted", contextWindow: 2_000_000, maxTokens: 4096 }];
  // With no retries, a second request for one message is a second run of it.
  const soak = { baseUrl: "${SOAK_RUNNER}/v1", apiKey: "not-a-key", api: "openai-completions", maxRetries: 0, models };
  const config = {
    gateway: { bind: "loopback", auth: { mode: "token", token }, controlUi: { enabled: false } },
    plugins: { allow: Object.keys(MANIFESTS), load: { paths }, slots: { memory: "none" } },
    models: { providers: { soak } },
    agents: { defaults: { model: { primary: "soak/scripted" } } },
    channels: { chat: { enabled: true } },
    cloudWorkers: { profiles: { any: { provider: "cloud" } } },
    cron: { sessionRetention: false },
    ...(database && { storage: { url: database.url } }),
  };
  writeFileSync(join(home, "config.json"), JSON.stringify(config), { mode: 0o600 });
};

/** Nothing runs until `start`. All is cleaned up by `close`, or as this process exits, or else by the janitor. */
export const openCluster = async ({ store, replicas: count, node, cli, lifetimeMs }, world, { record }) => {
  const home = mkdtempSync(join(tmpdir(), "chela-soak-"));
  const janitor = spawn(process.execPath, [join(import.meta.dirname, "janitor.mjs"), home], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const groups = new Set();
  const entrust = () => janitor.stdin.write(`${JSON.stringify([...groups])}\n`);

  const database = store === "postgres" ? await startPostgresIn(home) : undefined;
  const remove = () => {
    database?.remove();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    janitor.kill();
  };
  process.on("exit", remove);
  const token = randomUUID();
  writeConfig(home, token, database);

  const replicaOf = (name, port) => {
    const stateDir = join(home, name);
    let lives = 0;
    let gateway;
    let socket;
    const replica = {
      name,
      stateDir,
      life: undefined,
      isPaused: false,
      pid: () => gateway.pid,
      /** As a load balancer would have it: it does not know of a pause. */
      isServing: () => socket?.isOpen() === true,
      call: (method, params) => socket.call(method, params),
      request: (path, body) => request(port, token, path, body),

      start: async () => {
        const life = `${name}.${++lives}`;
        const env = {
          PATH: `${dirname(node)}:/usr/bin:/bin`,
          HOME: home,
          TMPDIR: home,
          CHELA_CONFIG_PATH: join(home, "config.json"),
          CHELA_STATE_DIR: stateDir,
          SOAK_RUNNER: `${world.url}/${life}`,
        };
        const { at: began } = record("spawn", { life });
        const onOutput = (text) => record("log", { life, text });
        const args = ["--expose-gc", cli, "gateway", "run", "--port", String(port)];
        const started = launch(node, args, { cwd: home, env, timeout: lifetimeMs, onOutput });
        [gateway, replica.life] = [started, life];
        groups.add(started.pid);
        entrust();
        started.ended.then((code) => {
          record("exit", { life, code });
          groups.delete(started.pid);
          entrust();
        });

        const hear = (event, { runId: id, state, message } = {}) => {
          if (event === "chat" && state === "final") record("heard", { life, id, text: message?.content[0].text });
        };
        const isReady = async () => (await replica.request("/readyz")).outcome === "ok";
        await until(async () => !started.isRunning() || (await isReady()), START_LIMIT_MS);
        socket = await connect(port, token, hear);
        if (!socket) throw new Error(`The gateway ${life} did not start:\n${started.lastOutput()}`);
        record("ready", { life, began });
      },
      kill: async () => {
        if (!gateway?.isRunning()) return;
        process.kill(gateway.pid, "SIGKILL");
        record("kill", { life: replica.life });
        await gateway.ended;
      },
      stop: async () => {
        if (!gateway?.isRunning()) return;
        record("stop", { life: replica.life });
        await gateway.stop();
      },
      pause: async (during) => {
        process.kill(gateway.pid, "SIGSTOP");
        const pause = record("pause", { life: replica.life });
        replica.isPaused = true;
        await during();
        process.kill(gateway.pid, "SIGCONT");
        replica.isPaused = false;
        pause.to = Date.now();
      },
    };
    return replica;
  };

  const ports = new Set();
  while (ports.size < count) ports.add(await freePort());
  const replicas = [...ports].map((port, index) => replicaOf(`r${index}`, port));
  const close = async () => {
    await Promise.all(replicas.map(({ kill }) => kill()));
    process.off("exit", remove);
    remove();
  };
  return { replicas, database, close };
};
