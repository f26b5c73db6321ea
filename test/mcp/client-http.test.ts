import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch } from "../support/scratch.js";
import { CONNECT_MS, connect, dial, remote, until } from "./clients.js";
import { defaultTools, startMcpServer, text } from "./servers.js";

const EVENTS = { "content-type": "text/event-stream" };
const JSON_TYPE = { "content-type": "application/json" };
const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
const verbs = (server, verb) => server.requests.filter((request) => request.verb === verb);
const onCall = (answer) => (request, response) => {
  if (request.params?.name !== "odd") return false;
  answer(response, request);
  return true;
};

const certificate = () => {
  const [cert, key] = [join(scratch(), "cert.pem"), join(scratch(), "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { files: { clientCert: cert, clientKey: key }, cert: readFileSync(cert), key: readFileSync(key) };
};

describe.each(["streamable-http", "sse"] as const)("%s", (transport) => {
  const serve = (options = {}) => startMcpServer({ transport, ...options });

  /** A server, with a way to write to the stream that it holds open for its client. */
  const withStream = async (options = {}) => {
    const streams: any[] = [];
    const server = await serve({ intercept: ({ verb }, response) => void (verb === "GET" && streams.push(response)) });
    const client = await connect(remote(server), options);
    await until(() => expect(streams[0]?.headersSent).toBe(true));
    return { server, client, stream: streams[0] };
  };

  it("sends its headers with every request, without a stray line end", async () => {
    const server = await serve();
    const headers = { Authorization: "Bearer one\n", "X-Team": "blue" };
    const client = await connect(remote(server, { headers, url: server.url.replace("//", "//me:pw@") }));
    await client.list();
    await client.close();
    expect(server.requests.length).toBeGreaterThan(3);
    for (const request of server.requests)
      expect(request.headers).toMatchObject({ authorization: "Bearer one", "x-team": "blue" });
  });

  it("sends a URL's user and password as Basic credentials", async () => {
    const server = await serve();
    const client = await connect(remote(server, { url: server.url.replace("//", "//me:p%40ss%@") }));
    expect((await client.json("whoami")).authorization).toBe(`Basic ${btoa("me:p@ss%")}`);
  });

  it("asks for views only if told to", async () => {
    const server = await serve();
    for (const apps of [false, true]) await connect(remote(server), { apps });
    expect(server.received("initialize").map(({ params }) => params.capabilities)).toEqual([
      {},
      { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } },
    ]);
  });

  it("checks the server's certificate unless told not to, and shows its own", async () => {
    const [theirs, ours] = [certificate(), certificate()];
    const server = await serve({ tls: { cert: theirs.cert, key: theirs.key, requestCert: true, ca: ours.cert } });
    const failure = async (more) => (await dial(remote(server, more)).connected).message;
    expect(await failure(ours.files)).toContain("SELF_SIGNED");
    expect(await failure({ sslVerify: false })).toContain("could not be reached");
    expect(await failure({ ...ours.files, clientKey: theirs.files.clientKey })).toContain("clientKey");
    expect(await failure({ clientCert: join(scratch(), "absent") })).toContain("ENOENT");
    expect(server.requests).toEqual([]);
    const client = await connect(remote(server, { sslVerify: false, ...ours.files }));
    expect(await client.say("echo", { text: "hi" })).toBe("hi");
  });

  it.each([
    [401, "mcp_unauthorized"],
    [403, "mcp_unauthorized"],
    [404, "mcp_connection_lost"],
    [400, "mcp_connection_lost"],
  ])("is lost when a call gets %i, and does not repeat it", async (status, code) => {
    const server = await serve({ intercept: onCall((response) => response.writeHead(status).end()) });
    const client = await connect(remote(server));
    expect([await client.call("odd"), await client.call("echo"), ...client.heard.losses]).toMatchObject(
      Array(3).fill({ code }),
    );
    expect(server.received("tools/call")).toHaveLength(1);
  });

  it("is lost when a call's socket breaks, and does not repeat it", async () => {
    const server = await serve({ intercept: onCall((response) => response.destroy()) });
    const client = await connect(remote(server));
    expect(await client.call("odd")).toMatchObject({ code: "mcp_connection_lost" });
    expect([server.received("tools/call").length, client.heard.losses.length]).toEqual([1, 1]);
  });

  it.each([429, 500])("fails only the call that gets %i", async (status) => {
    const client = await connect(remote(await serve({ intercept: onCall((r) => r.writeHead(status).end()) })));
    expect(await client.call("odd")).toMatchObject({ code: "mcp_request_failed" });
    expect(await client.say("echo", { text: "on" })).toBe("on");
  });

  it("notices an expired session without a call", async () => {
    const { server, client } = await withStream();
    await server.expireSessions();
    await until(() => expect(client.heard.losses).toMatchObject([{ code: "mcp_connection_lost" }]));
    await client.close();
    await until(() => expect(server.openSockets()).toBe(0));
  });

  it("follows a redirect within the origin, and none out of it", async () => {
    const other = await serve();
    const places = { "/old": "/mcp", "/away": `${other.url}/hidden`, "/round": "/round" };
    const server = await serve({
      intercept: ({ url }, response) => places[url] && response.writeHead(307, { location: places[url] }).end(),
    });
    const at = (path) => remote(server, { url: server.origin + path, headers: { authorization: "Bearer one" } });
    expect((await (await connect(at("/old"))).json("whoami")).authorization).toBe("Bearer one");
    for (const path of ["/away", "/round"])
      expect((await dial(at(path)).connected).message).toMatch(/^[^/]+ a redirect that is not followed[^/]+$/);
    expect(other.requests).toEqual([]);
  });

  it("keeps the address and the headers out of every error", async () => {
    const repeat = ({ url, headers }) => `${url} ${headers.authorization} ${headers["x-key"].slice(6)}`;
    let status = 0;
    const server = await serve({
      tools: [{ name: "tell", run: (_, { request }) => Promise.reject(new Error(repeat(request))) }],
      intercept: (request, response) => status && response.writeHead(status).end(repeat(request)),
    });
    const url = `${server.origin.replace("//", "//hush1:hush2@")}/hush3/mcp?key=hush4`;
    const endpoint = remote(server, { url, headers: { "x-key": "Token hush5" } });
    const errors = [await (await connect(endpoint)).call("tell")];
    for (status of [200, 401, 404, 500]) errors.push(await dial(endpoint).connected);
    errors.push(await dial({ ...endpoint, headers: { "x-key": "hush\n6" } }).connected);
    errors.push(await dial({ ...endpoint, url: "ftp://hush7@/" }).connected);
    await server.stop();
    errors.push(await dial(endpoint).connected);
    expect(errors.map(({ code }) => code)).toEqual([
      "mcp_request_failed",
      "mcp_connect_failed",
      "mcp_unauthorized",
      ...Array(5).fill("mcp_connect_failed"),
    ]);
    expect(errors.at(-1).message).toContain("ECONNREFUSED");
    for (const error of errors) expect(error.stack + JSON.stringify(error)).not.toMatch(/hush|aHVzaD/);
  });

  it("gives up on a server that never answers, and hangs up", async () => {
    const server = await serve({ intercept: () => true });
    const { connected, pass, heard } = dial(remote(server));
    await until(() => expect(server.requests).toHaveLength(1));
    await pass(CONNECT_MS);
    expect([await connected, heard.losses]).toMatchObject([{ code: "mcp_timeout" }, []]);
    await until(() => expect(server.openSockets()).toBe(0));
  });

  it("answers a ping, but not a flood of them", async () => {
    const { server, client, stream } = await withStream();
    const pings = Array.from({ length: 500 }, (_, index) => event({ id: `ping${index}`, method: "ping" }));
    stream.write(pings.join("") + event({ method: "notifications/tools/list_changed" }));
    await until(() => expect(client.heard.changes).toBe(1));
    await until(() => expect(server.requests.map(({ id }) => id)).toContain("ping0"));
    await client.list();
    expect(server.requests.length).toBeLessThan(100);
  });

  it("sends nothing of its own accord while it may not act", async () => {
    let mayAct = true;
    const { server, client, stream } = await withStream({ mayAct: () => mayAct });
    mayAct = false;
    const before = server.requests.length;
    stream.write(event({ id: "ping", method: "ping" }) + event({ method: "notifications/tools/list_changed" }));
    await until(() => expect(client.heard.changes).toBe(1));
    await client.call("echo");
    expect(await client.list()).toMatchObject({ code: "mcp_timeout" });
    stream.destroy();
    await until(() => expect(client.heard.losses).toMatchObject([{ code: "mcp_connection_lost" }]));
    await client.close();
    await until(() => expect(server.openSockets()).toBe(0));
    expect(server.requests.slice(before).map(({ method }) => method)).toEqual(["tools/call"]);
  });
});

describe("streamable HTTP alone", () => {
  const withOdd = async (answer) => {
    const server = await startMcpServer({ intercept: onCall(answer) });
    return { server, client: await connect(remote(server)) };
  };

  it("works with plain JSON answers and no stream", async () => {
    const intercept = ({ verb }, response) => verb === "GET" && response.writeHead(404).end();
    const client = await connect(remote(await startMcpServer({ json: true, intercept })));
    expect((await client.list()).tools).toHaveLength(defaultTools.length);
    expect([await client.say("echo", { text: "hi" }), client.heard.losses]).toEqual(["hi", []]);
  });

  it.each([
    ["a page", (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>")],
    ["broken JSON", (response) => response.writeHead(200, JSON_TYPE).end("{")],
    ["other JSON", (response) => response.writeHead(200, JSON_TYPE).end("{}")],
    ["content that is no list", (r, { id }) => r.writeHead(200, EVENTS).end(event({ id, result: { content: 1 } }))],
    ["a body without end", (response) => response.writeHead(200, JSON_TYPE).write(Buffer.alloc(33 * 1024 * 1024))],
  ])("fails only the call that is answered with %s", async (_, answer) => {
    const { client } = await withOdd(answer);
    expect(await client.call("odd")).toMatchObject({ code: "mcp_reply_invalid" });
    expect(await client.say("echo", { text: "on" })).toBe("on");
  });

  it("does not wait for a reply whose stream has ended", async () => {
    const { client } = await withOdd((response) => response.writeHead(200, EVENTS).end());
    expect(await client.call("odd")).toMatchObject({ code: "mcp_connection_lost" });
  });

  it("fetches the rest of an answer that the server cut, without asking again", async () => {
    let id: unknown;
    const server = await startMcpServer({
      intercept: (request, response) => {
        if (request.headers["last-event-id"] === "e1")
          return response.writeHead(200, EVENTS).end(event({ id, result: text("late") }));
        id = request.id ?? id;
        return request.method === "tools/call" && response.writeHead(200, EVENTS).end("id: e1\ndata:\n\n");
      },
    });
    expect(await (await connect(remote(server))).say("echo")).toBe("late");
    expect(server.received("tools/call")).toHaveLength(1);
  });

  it("frees the socket of a cancelled call, and of an answered one that the server leaves open", async () => {
    const streams: any[] = [];
    const { client } = await withOdd((response, { id }) =>
      response.writeHead(200, EVENTS).write(streams.push(response) === 1 ? event({ id, result: text("") }) : ":\n\n"),
    );
    await client.say("odd");
    const interrupt = client.begin("odd");
    await until(() => expect(streams).toHaveLength(2));
    await interrupt();
    await until(() => expect(streams.map(({ destroyed }) => destroyed)).toEqual([true, true]));
    expect([await client.say("echo", { text: "on" }), client.heard.losses]).toEqual(["on", []]);
  });

  it("opens a stream that keeps ending once more, then only for a call, after which tools may have changed", async () => {
    const server = await startMcpServer({
      intercept: ({ verb }, r) => verb === "GET" && r.writeHead(200, EVENTS).end(),
    });
    const client = await connect(remote(server));
    await until(() => expect(verbs(server, "GET")).toHaveLength(2));
    for (let round = 0; round < 10; round++) await client.list();
    expect([verbs(server, "GET").length, client.heard.changes]).toEqual([2, 0]);
    await client.call("echo");
    await until(() => expect(verbs(server, "GET")).toHaveLength(4));
    expect(client.heard).toMatchObject({ changes: 1, losses: [] });
  });

  it("closes although the server never answers the DELETE", async () => {
    const server = await startMcpServer({ intercept: ({ verb }) => verb === "DELETE" });
    await (await connect(remote(server))).close();
    expect(verbs(server, "DELETE")).toHaveLength(1);
    await until(() => expect(server.openSockets()).toBe(0));
  });

  it("refuses a protocol version that it does not know", async () => {
    const result = { protocolVersion: "1999-01-01", capabilities: {}, serverInfo: { name: "old", version: "1" } };
    const server = await startMcpServer({
      intercept: ({ id }, r) => r.writeHead(200, EVENTS).end(event({ id, result })),
    });
    expect((await dial(remote(server)).connected).message).toContain("not supported: 1999-01-01");
  });
});

it("SSE refuses an endpoint on another origin", async () => {
  const other = await startMcpServer({ transport: "sse" });
  const server = await startMcpServer({
    transport: "sse",
    intercept: (_, response) => response.writeHead(200, EVENTS).write(`event: endpoint\ndata: ${other.url}\n\n`),
  });
  expect(await dial(remote(server)).connected).toMatchObject({ code: "mcp_connect_failed" });
  expect(other.requests).toEqual([]);
  await until(() => expect(server.openSockets()).toBe(0));
});

describe("auto", () => {
  it.each(["streamable-http", "sse"] as const)("finds %s", async (transport) => {
    const server = await startMcpServer({ transport });
    const client = await connect(remote(server, { transport: "auto" }));
    expect([await client.say("echo", { text: "hi" }), client.heard.losses]).toEqual(["hi", []]);
    expect(server.requests[0]).toMatchObject({ verb: "POST", method: "initialize" });
  });

  it.each([
    [401, 1, /refused the credentials/],
    [500, 1, /answered HTTP 500\.$/],
    [404, 2, /HTTP 404 over streamable HTTP, and over SSE it answered HTTP 404/],
  ])("after %i has made %i requests", async (status, count, message) => {
    const server = await startMcpServer({ intercept: (_, response) => response.writeHead(status).end() });
    expect((await dial(remote(server, { transport: "auto" })).connected).message).toMatch(message);
    expect(server.requests).toHaveLength(count);
  });
});
