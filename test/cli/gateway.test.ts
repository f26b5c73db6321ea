import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { trace, traced, user } from "../support/cli.js";
import { echoSource, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";

const lab = {
  source: traced(
    "lab",
    `api.registerTool(${echoSource("echo")});
    api.registerTool({ ...${echoSource("stray")}, execute: () => {
      Promise.reject(Object.assign(new Error("with call sites"), { stack: [] }));
      Promise.reject({ get stack() { throw new Error("no stack"); } });
      Promise.reject(new Error("a stray rejection"));
      setTimeout(() => { throw new Error("a stray exception, with " + process.env.CHELA_GATEWAY_TOKEN); });
    } });
    api.registerTool({ ...${echoSource("slow")}, execute: () => {
      console.error("call began");
      return new Promise((done) => process.stdin.once("data", () => done("finished")));
    } });`,
    `console.log("a banner"); setInterval(() => {}, 1000);`,
  ),
};

const TOKEN = "the-gateway-token";

const serve = async ({ start }, line = "gateway run --port 0", env: object = { CHELA_GATEWAY_TOKEN: TOKEN }) => {
  const running = start(line, env);
  const [, url, port] = await running.sees(/Listening on (http:\/\/127\.0\.0\.1:(\d+))/);
  const call = (tool: string, token = TOKEN) =>
    fetch(`${url}/tools/invoke`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ tool }),
    });
  return { ...running, port: Number(port), call };
};

it("registers once in full mode, outlives a plugin's stray faults, and stops with connections open", async () => {
  const { call, sees, child, ended, port } = await serve(user({ lab }));
  expect((await call("echo", "wrong")).status).toBe(401);
  await call("stray");
  await sees(/error \[lab\] .*index\.js:\d+:\d+: Uncaught: a stray rejection/);
  await sees(/error \[lab\] .*Uncaught: a stray exception, with \*\*\*/);
  const silent = connect(port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => void silent.destroy());
  await once(silent, "connect");
  expect((await call("echo")).status).toBe(200);

  child.kill("SIGTERM");
  const run = await ended;
  expect(run).toMatchObject({ code: 0, stdout: "", stderr: expect.not.stringContaining(TOKEN) });
  expect(trace(run, "mode")).toEqual(["lab full"]);
});

it("lets a call under way finish before it stops", async () => {
  const operator = user({ lab });
  writeFiles(operator.home, { password: "from a file\n" });
  const { call, sees, child, ended } = await serve(operator, "gateway --port 0 --password-file password", {});
  const answer = call("slow", "from a file");
  await sees(/call began/);
  child.kill("SIGTERM");
  await sees(/Stopping, on SIGTERM/);
  child.stdin.write("go");
  expect(await (await answer).json()).toMatchObject({ result: { content: [{ text: "finished" }] } });
  expect((await ended).code).toBe(0);
});

it("lays a service's socket error on its plugin, whose code is nowhere in the stack", async () => {
  const source = `import { createServer } from "node:net";
    export default (api) => api.registerService({ id: "s", start() {
      const first = createServer().listen(0, "127.0.0.1", () => createServer().listen(first.address().port, "127.0.0.1"));
    } });`;
  const { call, sees } = await serve(user({ lab, careless: { source } }));
  await sees(/error \[careless\] Uncaught: listen EADDRINUSE/);
  expect((await call("echo")).status).toBe(200);
});

it("restarts on SIGUSR2 and for a changed token, on the same port, once its calls have ended", async () => {
  const withToken = (token) => ({ gateway: { auth: { token } } });
  const operator = user({ lab }, withToken(TOKEN));
  const { call, sees, child } = await serve(operator, "gateway run --port 0", {});
  const answer = call("slow");
  await sees(/call began/);
  child.kill("SIGUSR2");
  await sees(/Restarting: SIGUSR2/);
  child.stdin.write("go");
  expect((await answer).status).toBe(200);
  await sees(/(Listening on.*){2}/s);

  operator.configure(withToken("the-next-token"));
  await sees(/(Listening on.*){3}/s);
  expect([(await call("echo")).status, (await call("echo", "the-next-token")).status]).toEqual([401, 200]);
});

it("goes back to the config that worked if it cannot restart on a new one, and keeps watching", async () => {
  const taken = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void taken.close());
  await once(taken, "listening");
  const operator = user({ lab }, { gateway: { port: 0 } });
  const { call, sees, child } = await serve(operator, "gateway run");
  operator.configure({ gateway: { port: (taken.address() as any).port }, tools: { deny: ["stray"] } });
  await sees(/The restart failed.*the port is in use.*Listening on/s);
  expect([(await call("echo")).status, (await call("stray")).status]).toEqual([200, 404]);

  writeFiles(operator.home, { ".chela/chela.json5": "{ broken" });
  child.kill("SIGUSR2");
  await sees(/The restart failed.*config_syntax.*Listening on/s);
  operator.configure({ gateway: { port: 0 }, plugins: { entries: { lab: { enabled: false } } } });
  await sees(/Unloaded the plugin lab/);
  expect((await call("echo")).status).toBe(404);
});

it("serves on, in place of a restart that a broken required plugin would stop", async () => {
  const config = (more = {}) => ({ gateway: { port: 0 }, plugins: { entries: { lab: { required: true } } }, ...more });
  const operator = user({ lab }, config());
  const { call, sees, child, port } = await serve(operator, "gateway run");
  writeFiles(operator.home, { "plugins/lab/index.js": "export default (" });
  operator.configure(config({ acme: 1 }));
  await sees(/is not restarted.*restart_refused/s);
  child.kill("SIGUSR2");
  await sees(/(is not restarted.*){2}/s);
  const asked = await operator.chela(`gateway restart --url ws://127.0.0.1:${port} --token ${TOKEN}`);
  expect(asked).toMatchObject({ code: 1, stderr: expect.stringMatching(/is not restarted.*lab/s) });
  expect((await call("echo")).status).toBe(200);

  writeFiles(operator.home, { "plugins/lab/index.js": lab.source });
  child.kill("SIGUSR2");
  await sees(/Restarting: SIGUSR2.*Listening on/s);
});

it("restarts with the plugins that it had while the install records are broken", async () => {
  const operator = user({}, { gateway: { port: 0 } });
  const source = `export default (api) => api.registerTool(${echoSource("echo")});`;
  expect((await operator.chela(["plugins", "install", writePlugin(scratch(), "lab", { source })])).code).toBe(0);
  const { call, sees, child } = await serve(operator, "gateway run");
  writeFiles(operator.home, { ".chela/installs.json": "{ broken" });
  child.kill("SIGUSR2");
  await sees(/Restarting.*install_records_invalid.*Listening on/s);
  expect((await call("echo")).status).toBe(200);

  writeFiles(operator.home, { ".chela/installs.json": { version: 1, plugins: [], kept: [] } });
  await sees(/Unloaded the plugin lab/);
});

it("ends at once on a second signal", async () => {
  const { call, sees, child, ended } = await serve(user({ lab }));
  const answer = call("slow").catch(() => "cut off");
  await sees(/call began/);
  child.kill("SIGINT");
  await sees(/Stopping, on SIGINT/);
  child.kill("SIGINT");
  expect([(await ended).code, await answer]).toEqual([1, "cut off"]);
});

it("stops while a plugin is still loading", async () => {
  const { start } = user({ slow: { source: traced("slow", "", "await new Promise(() => {});") } });
  const { sees, child, ended } = start("gateway run --port 0 --auth none");
  await sees(/imported slow/);
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Listening") });
});

it("serves without a broken plugin, unless that plugin is required", async () => {
  const plugins = { lab, broken: { source: `export default () => { throw new Error("no luck"); };` } };
  const strict = user(plugins, { plugins: { entries: { broken: { required: true } } } });
  const [refused, { call, sees }] = await Promise.all([
    strict.chela("gateway run --port 0 --auth none"),
    serve(user(plugins)),
  ]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/no luck.*\[plugin_required\]\n {2}Fix: /) });
  expect(refused.stderr).not.toContain("Listening");
  await sees(/error \[broken\] .*no luck/);
  expect((await call("echo")).status).toBe(200);
});

it.each([
  [["--port", "0"], /has no token.*--token/s],
  [["--port", "0", "--password-file", "absent"], /absent cannot be read/],
  [["--port", " ", "--auth", "none"], /port is not a whole number/],
])("does not start with %j", async (flags, message) => {
  const { code, stderr } = await user().chela(["gateway", "run", ...flags]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});
