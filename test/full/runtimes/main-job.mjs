/** What an application does with a host. `argv[2]` is a scratch folder that has a copy of plugins/. */
import { deepEqual, equal, match, ok, rejects } from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createHost as createMemoryHost } from "chela/memory";
import { definePluginEntry } from "chela/plugin-sdk/plugin-entry";
import { createHost as createNodeHost } from "chela/promise";
import { createClient } from "chela/rpc";
import { createTestHost, pluginContracts } from "chela/testing";
import { chooseModel } from "../../../examples/model.mjs";
import { jsonFileStorage } from "../../../examples/storage/json-file.mjs";
import { createHost, report } from "./cases.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const at = (...path) => join(process.argv[2], ...path);
const token = "runtimes-token";
const bearer = { authorization: `Bearer ${token}` };

const { baseUrl } = await chooseModel({});
const options = {
  stateDir: at("state"),
  plugins: [at("plugins"), here("../../../examples/plugins")],
  log: () => {},
  config: {
    plugins: { entries: { "house-style": { hooks: { allowConversationAccess: true } } } },
    models: { providers: { local: { api: "openai-completions", baseUrl, models: [{ id: "m" }] } } },
    agents: { defaults: { model: "local/m" } },
    mcp: { servers: { local: { command: process.execPath, args: [here("../../mcp/fixtures/stdio-server.mjs")] } } },
  },
};

let host = await createHost(options);
const { url, port } = await host.listen({ port: 0, token });
const details = async (name, args, of = host) => (await of.tools.invoke(name, args)).details;
const isRunning = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

const steps = {
  "loads TypeScript and JavaScript from folders": async () => {
    deepEqual(await details("version"), { version: "first", runtime: process.versions.bun ?? process.versions.node });
    deepEqual(await details("own_ws"), { own: true });
  },

  "calls tools through schemas, policies and hooks": async () => {
    deepEqual(await details("tally", { by: 2 }), { total: 20 });
    await rejects(details("tally", { by: 13 }), { code: "tool_blocked", pluginId: "plain" });
    await rejects(details("tally", { by: "x" }), { code: "tool_arguments_invalid" });
    await rejects(details("word_count", { text: "PRIVATE KEY" }), { code: "tool_blocked", pluginId: "no-secrets" });
  },

  "places a plugin's error on the line that its author wrote": async () => {
    for (const [tool, name] of Object.entries({ fail: "typed/index.ts", plain_fail: "plain/index.cjs" })) {
      const { file, line } = await details(tool).catch(({ location }) => location);
      equal(file, at("plugins", name));
      match(readFileSync(file, "utf8").split("\n")[line - 1], /as asked/);
    }
  },

  "runs a plugin's program": async () => equal((await details("child")).stdout, "echoed"),

  "pins a guarded fetch to the address that was checked": async () => {
    const server = createServer(async (incoming, response) => response.end(await text(incoming)));
    await once(server.listen(0, "127.0.0.2"), "listening");
    const answer = await details("guarded_post", { port: server.address().port }).finally(() => server.close());
    ok(answer.isResponse);
    match(answer.text, /name="field"\s+sent/);
  },

  "runs a turn against a model on loopback": async () =>
    equal((await host.chat.send("Count 'crabs walk sideways'")).text, "That is 3 words. -- the Desk"),

  "serves a route": async () => {
    equal(await (await fetch(`${url}/typed`, { headers: bearer })).text(), "first");
    equal((await fetch(`${url}/typed`)).status, 401);
  },

  "passes over an offer of HTTP/2": async () => {
    const headers = { ...bearer, connection: "Upgrade", upgrade: "h2c" };
    const sent = request(`${url}/tools/invoke`, { method: "POST", headers, agent: false });
    const [response] = await once(sent.end(JSON.stringify({ tool: "version" })), "response");
    equal((await json(response)).result.details.version, "first");
  },

  "answers a gateway method over a socket": async () => {
    const client = await createClient({ url: url.replace("http", "ws"), token });
    deepEqual(await client.call("typed.echo", { a: "é" }).finally(() => client.close()), { a: "é" });
  },

  "cuts a stranger's frame that never ends": async () => {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    const key = "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    socket.write(`GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n${key}\r\n\r\n`);
    await once(socket, "readable");
    // The head of a masked text frame of 1 MiB, and a tenth of that.
    socket.write(Buffer.concat([Buffer.from("81ff000000000010000000000000", "hex"), Buffer.alloc(100_000)]));
    match(await text(socket), /too large before sign-in/);
  },

  "reloads a plugin that has changed": async () => {
    writeFileSync(at("plugins/typed/version.ts"), 'export const version: string = "second";');
    deepEqual((await host.plugins.reload("typed")).pluginIds, ["typed"]);
    equal(await (await fetch(`${url}/typed`, { headers: bearer })).text(), "second");
  },

  "calls a stdio MCP server, and closing ends it": async () => {
    const pid = Number((await host.tools.invoke("local__pid")).content[0].text);
    ok(isRunning(pid));
    await host.close();
    ok(!isRunning(pid));
  },

  "has its state after a restart": async () => {
    host = await createHost(options);
    deepEqual(await details("tally", { by: 1 }), { total: 21 });
    equal((await host.chat.history()).at(-1).content[0].text, "That is 3 words. -- the Desk");
    await host.close();
  },

  "has loaded libsql on Node alone": async () =>
    equal(readFileSync("/proc/self/maps", "utf8").includes("libsql"), !process.versions.bun),

  "opens that store from chela/promise": async () => {
    host = await createNodeHost(options);
    deepEqual(await details("tally", { by: 1 }).finally(host.close), { total: 22 });
  },

  "keeps its state in the example's adapter": async () => {
    for (const total of [1, 2]) {
      host = await createHost({ ...options, storage: jsonFileStorage(at("store.json")) });
      deepEqual(await details("tally", { by: 1 }).finally(host.close), { total });
    }
  },

  "opens a test host": async () => {
    const model = [{ toolCalls: [{ name: "tally", arguments: { by: 5 } }] }, "Done."];
    const test = await createTestHost(at("plugins/typed"), { model });
    try {
      equal((await test.chat.send("Add five")).text, "Done.");
      await test.restart();
      deepEqual(await details("tally", { by: 1 }, test), { total: 6 });
      deepEqual(await test.call("typed.echo", { a: 1 }), { a: 1 });
      equal(await (await test.fetch("/typed", { signIn: true })).text(), "second");
      const { location } = await details("fail", {}, test).catch((error) => error);
      match(readFileSync(location.file, "utf8").split("\n")[location.line - 1], /as asked/);
    } finally {
      await test.close();
    }
  },

  "runs a plugin's contract suites": async () => {
    const suite = pluginContracts(here("../../../examples/plugins/word-count"), { log: () => {} });
    ok(suite.length > 0);
    for (const { run } of suite) await run();
  },

  "runs the memory preset": async () => {
    const register = (api) => api.on("before_prompt_build", () => ({ appendContext: "Be brief." }));
    const entry = definePluginEntry({ id: "brief", name: "Brief", description: "Adds a rule", register });
    const model = ({ messages }) => JSON.stringify(messages);
    const memory = await createMemoryHost({ plugins: [{ entry, bundled: true }], model });
    match((await memory.chat.send("Hi").finally(memory.close)).text, /Be brief/);
  },
};

await report(Object.entries(steps).map(([name, run]) => ({ name, run })));
