import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { entry } from "../../support/kit.js";
import { brief, findings, folder } from "./support.js";

const IMPORTS = ["net", "fs", "dgram", "http", "child_process", "worker_threads"]
  .map((name) => `import ${name} from "node:${name}";`)
  .join(" ");

const service = (start: string, stop = "", more = {}) =>
  folder(
    `let h; api.registerService({ id: "s",\nasync start() { ${start} },\nasync stop() { ${stop} } });`,
    IMPORTS,
    more,
  );

const run = (plugin, options = {}) => findings(plugin, "services", { runs: 1, ...options });

const listening = async () => {
  const server = createServer((_request, response) => response.end("ok")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return (server.address() as any).port;
};

const KINDS = [
  ["an interval timer", "h = setInterval(() => {}, 1000).unref();", "clearInterval(h);"],
  ["a timer", "h = setTimeout(() => {}, 60000);", "clearTimeout(h);"],
  ["a timer", "h = setTimeout(() => {}, 60000).unref();", "clearTimeout(h);"],
  ["a timer", "const again = () => { h = setTimeout(again, 5).unref(); }; again();", "clearTimeout(h);"],
  ["a server", `h = net.createServer(); await new Promise((up) => h.listen(0, "127.0.0.1", up));`, "h.close();"],
  ["a socket", `h = net.connect(PORT, "127.0.0.1").unref();`, "h.destroy();"],
  ["a UDP socket", `h = dgram.createSocket("udp4");`, "h.close();"],
  ["a file watcher", "h = fs.watch(api.rootDir);", "h.close();"],
  ["a file watcher", "fs.watchFile(api.source, () => {});", "fs.unwatchFile(api.source);"],
  ["a child process", `h = child_process.spawn("sleep", ["60"]);`, "h.kill();"],
  [
    "a worker thread",
    `h = new worker_threads.Worker("setInterval(() => {}, 1000)", { eval: true });`,
    "await h.terminate();",
  ],
];

it.each(KINDS)("finds %s that stop leaves open, and none that it closes (%#)", async (kind, opening, stop) => {
  const start = opening.replace("PORT", await listening());
  expect(await run(service(start, stop))).toEqual([]);
  expect(await run(service(start))).toMatchObject([
    {
      level: "error",
      code: "contract_handle_leaked",
      message: expect.stringContaining(`but ${kind} is`),
      location: { line: 3 },
      counterexample: "start, close",
    },
  ]);
});

it("closes what was left open, of an entry object too", async () => {
  const servers: any[] = [];
  const start = () => once(servers[servers.push(createServer()) - 1].listen(0, "127.0.0.1"), "listening");
  const found = await run(entry((api) => api.registerService({ id: "s", start })));
  expect(found).toMatchObject([{ code: "contract_handle_leaked", location: { file: import.meta.filename } }]);
  expect(servers.map((server) => server.listening)).toEqual([false]);
});

it("lays on the plugin what a library opens for it later", async () => {
  const files = {
    "node_modules/lib/package.json": { name: "lib", main: "index.js" },
    "node_modules/lib/index.js": "exports.poll = () => void setImmediate(() => setInterval(() => {}, 1000));",
  };
  const found = await run(service(`(await import("lib")).poll();`, "", { files }));
  expect(found).toMatchObject([{ level: "error", location: { file: expect.stringMatching(/p.index\.js$/), line: 3 } }]);
});

it("takes no pooled connection for a leak", async () => {
  const url = `"http://127.0.0.1:${await listening()}"`;
  const start = `await (await fetch(${url}, { signal: AbortSignal.timeout(60000) })).text();
    await new Promise((done) => http.get(${url}, (response) => response.resume().on("end", done)));`;
  expect(await run(service(start))).toEqual([]);
});

it.each([
  ["a timer", "h = setTimeout(() => setInterval(() => {}, 60000), 200);"],
  ["an interval", "let inner; h = setInterval(() => { inner ??= setInterval(() => {}, 60000); }, 200);"],
  ["a read that nothing awaits", "fs.promises.readFile(api.source).then(() => setInterval(() => {}, 60000));"],
])("finds a handle that is opened later, by %s", async (_what, start) => {
  expect(brief(await run(service(start, "clearTimeout(h);")))).toEqual(["error contract_handle_leaked"]);
});

it("only warns of a handle that the load in full opened, unless a service's stop could close it", async () => {
  const withService = folder(`setInterval(() => {}, 1000); api.registerService({ id: "s", start() {}, stop() {} });`);
  expect(brief(await run(withService))).toEqual(["error contract_handle_leaked"]);
  expect(brief(await run(folder("setInterval(() => {}, 1000);")))).toEqual(["warn contract_handle_leaked"]);
});

it("shrinks the history of a service that cannot start again", async () => {
  expect(await run(service(`if (h) throw new Error("used up"); h = 1;`))).toMatchObject([
    { level: "error", code: "contract_service_failed", counterexample: "start, failed reload, close", seed: 1 },
  ]);
});

it.each([
  ["error contract_service_failed", "h.config;", ""],
  ["error contract_service_failed", "", "throw new Error('boom');"],
  ["error contract_timeout", "", "await new Promise(() => {});"],
  ["warn contract_service_failed", "throw new Error('apiKey is required');", ""],
])("gives %s for start { %s } and stop { %s }", async (expected, start, stop) => {
  expect(brief(await run(service(start, stop)))).toEqual([expected]);
});

it.each([
  ["warn", "Missing required config: region"],
  ["warn", "No API key was given"],
  ["warn", "Set ACME_HOME first"],
  ["warn", "ACME_HOME environment variable is not set"],
  ["warn", "base URL is required"],
  ["warn", "Acme is not configured"],
  ["warn", "spawn acme ENOENT"],
  ["error", "region is required"],
  ["error", "missing semicolon in template"],
  ["error", "missing case in config walker"],
  ["error", "Unexpected token } in JSON"],
  ["error", "could not merge the config"],
  ["error", "handler not found"],
])("gives %s for a start that says: %s", async (level, message) => {
  const manifest = { configSchema: { type: "object", properties: { baseUrl: {}, region: {} } } };
  const plugin = service(`throw new Error(${JSON.stringify(message)});`, "", { manifest });
  expect(brief(await run(plugin, { pluginConfig: { region: "eu" } }))).toEqual([`${level} contract_service_failed`]);
});

it("gives a service a state folder that exists", async () => {
  expect(await run(service(`fs.writeFileSync(arguments[0].stateDir + "/log", "");`))).toEqual([]);
});

it("starts a plugin that waits to be needed", async () => {
  const manifest = { activation: { onStartup: false } };
  expect(brief(await run(service("setInterval(() => {}, 1000);", "", { manifest })))).toEqual([
    "error contract_handle_leaked",
  ]);
});
