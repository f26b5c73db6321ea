// Runs inside the sandbox: starts a visit's mock servers, enters the built package one way, and writes what it saw.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { createHost } from "chela/promise";
import { bin, startGateway } from "./gateway.mjs";

const TOKEN = "corpus-token";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("This runs only where loopback is the only network.");

const requests = [];

/** A reply of the form `{ inTurn: [...] }` gives each request the next of those. */
const startMock = ([port, replies]) => {
  const server = createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    requests.push({ path, body: await text(request) });
    response.writeHead(path in replies ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(replies[path]?.inTurn?.shift() ?? replies[path] ?? {}));
  });
  return once(server.listen(Number(port), "127.0.0.1"), "listening");
};

const withHost = async (options, use) => {
  const host = await createHost(options);
  try {
    return await use(host);
  } finally {
    await host.close();
  }
};

/** `ownTools` maps the names of the application's own tools to their results. */
const toolsOf = (ownTools = {}) =>
  Object.entries(ownTools).map(([name, result]) => ({
    name,
    description: name,
    parameters: { type: "object" },
    execute: async () => result,
  }));

const entrances = {
  inspect: ({ id }) =>
    withHost({}, async (host) => ({ report: await host.plugins.inspect(id), tools: await host.tools.list() })),

  embed: ({ tool, args, ownTools }) =>
    withHost({ tools: toolsOf(ownTools) }, async (host) => ({ result: await host.tools.invoke(tool, args) })),

  /** One turn, with the mock at `modelUrl` as the model. */
  turn: ({ message, modelUrl, ownTools }) => {
    const config = JSON.parse(readFileSync(process.env.CHELA_CONFIG_PATH, "utf8"));
    config.models = { providers: { mock: { api: "openai-completions", baseUrl: modelUrl, models: [{ id: "m" }] } } };
    return withHost({ config, tools: toolsOf(ownTools) }, async (host) => ({
      result: await host.chat.send(message, { model: "mock/m" }),
    }));
  },

  chat: ({ message }) => withHost({}, async (host) => ({ result: await host.chat.send(message) })),

  cli: ({ argv }) => promisify(execFile)(process.execPath, [bin, ...argv]),

  http: async ({ tool, args }) => {
    const { url } = await startGateway(["--token", TOKEN]);
    const response = await fetch(`${url}/tools/invoke`, {
      method: "POST",
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
      body: JSON.stringify({ tool, args }),
    });
    return { status: response.status, body: await response.json() };
  },

  /** With no token, as a vendor's callback comes. */
  route: async ({ path }) => {
    const response = await fetch((await startGateway(["--token", TOKEN])).url + path);
    return { status: response.status, body: await response.text() };
  },

  method: async ({ method, params }) => {
    const { url } = await startGateway(["--token", TOKEN]);
    const flags = ["--url", url, "--token", TOKEN, "--params", JSON.stringify(params)];
    return entrances.cli({ argv: ["gateway", "call", method, ...flags] });
  },
};

const [visitFile, seenFile] = process.argv.slice(2);
const visit = JSON.parse(readFileSync(visitFile, "utf8"));
await Promise.all(Object.entries(visit.mocks ?? {}).map(startMock));
writeFileSync(seenFile, JSON.stringify({ ...(await entrances[visit.by](visit)), requests }));
// Plugins may leave timers of their own behind.
process.exit(0);
