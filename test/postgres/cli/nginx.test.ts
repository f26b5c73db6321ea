import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { userInfo } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import JSON5 from "json5";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { freePort } from "../../../bench/hosts/postgres.mjs";
import { user } from "../../support/cli.js";
import { scriptedModel } from "../../support/model.js";
import { scratch, writeFiles } from "../../support/scratch.js";
import { newDatabase } from "../support.js";

const deployed = (name: string) => readFileSync(join(import.meta.dirname, "../../../examples/deploy", name), "utf8");
const TOKEN = "a-token-for-the-replicas";
const SIGNED = { authorization: `Bearer ${TOKEN}` };

const source = `export default (api) => {
  const tool = (name, run) => api.registerTool({ name, parameters: { type: "object" }, execute: async () => ({ content: [], details: await run() }) });
  tool("pid", () => process.pid);
  tool("hang", () => new Promise(() => console.error("hanging")));
  api.registerHttpRoute({ path: "/lab", auth: "gateway", handler: (req, res) => void res.end(req.headers["x-forwarded-for"]) });
  api.session.controls.registerControlUiDescriptor({ surface: "tab", id: "home", label: "Lab", path: "/lab" });
};`;

/** The example's config, but for its ports and its certificate. */
const startNginx = async (ports: string[]) => {
  const [prefix, port] = [scratch(), await freePort()];
  const subject = "-subj /CN=chela -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out fullchain.pem";
  const certify = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 ${subject}`;
  execFileSync("openssl", certify.split(" "), { cwd: prefix, stdio: "pipe" });
  const site = deployed("nginx.conf")
    .replace(/:(18789|18790)/g, (_, given) => `:${ports[given - 18789]}`)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl/chela", prefix);
  // A gateway takes no loopback address for a proxy's client, so a header tells nginx which address a request stands for.
  const main = `daemon off; user ${userInfo().username}; pid pid; error_log stderr notice; events {}
    http {
      ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`).join(" ")}
      access_log off; set_real_ip_from 127.0.0.1; real_ip_header X-Test-Client; include site.conf;
    }`;
  writeFiles(prefix, { "site.conf": site, "nginx.conf": main });
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn("nginx", ["-p", prefix, "-c", "nginx.conf"], { env, stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(child, "close");
  onTestFinished(async () => void (child.kill() && (await ended)));
  let log = "";
  child.stderr.on("data", (data) => {
    log += data;
  });
  await expect.poll(() => log).toContain("start worker process ");
  return {
    port,
    ca: readFileSync(join(prefix, "fullchain.pem")),
    /** Resolves once the worker of the old config has gone. */
    markDown: async (down: string) => {
      writeFiles(prefix, { "site.conf": site.replace(`:${down} `, `:${down} down `) });
      child.kill("SIGHUP");
      await expect.poll(() => log).toMatch(/worker process \d+ exited/);
    },
  };
};

const cluster = async (script: any = []) => {
  const model = await scriptedModel(script);
  const config = JSON5.parse(deployed("chela.json5"));
  config.gateway.http = { endpoints: { chatCompletions: { enabled: true } } };
  const { start } = user({ lab: { source } }, { ...config, ...model.config });
  const env = { CHELA_GATEWAY_TOKEN: TOKEN, CHELA_DATABASE_URL: await newDatabase() };
  const serve = async () => {
    const gateway = start("gateway run --port 0", env);
    return { ...gateway, port: (await gateway.sees(/Listening on http:\/\/127\.0\.0\.1:(\d+)/))[1] };
  };
  const replicas = await Promise.all([serve(), serve()]);
  const { port, ca, markDown } = await startNginx(replicas.map((replica) => replica.port));

  const from = (headers) => ({ ca, agent: false as const, headers: { "x-test-client": "192.0.2.1", ...headers } });
  const open = async (path: string, headers = {}, body?: object): Promise<IncomingMessage> => {
    const sent = request(`https://127.0.0.1:${port}${path}`, { ...from(headers), method: body ? "POST" : "GET" });
    return (await once(sent.end(body && JSON.stringify(body)), "response"))[0];
  };
  const ask = async (...args: Parameters<typeof open>) => {
    const answer = await open(...args);
    return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
  };
  const invoke = (tool: string) => ask("/tools/invoke", SIGNED, { tool });
  /** The process that served a call, or how the call failed. */
  const pid = () => invoke("pid").then(({ status, body }) => (status === 200 ? JSON.parse(body).result.details : body));
  const socket = (origin: string) => new WebSocket(`wss://127.0.0.1:${port}/rpc`, from({ ...SIGNED, origin }));
  return { replicas, markDown, open, ask, invoke, pid, socket };
};

it("serves calls, a socket, a stream, the Control UI and a tab through nginx", async () => {
  let finish = (_?: unknown) => {};
  const hold = new Promise((resolve) => {
    finish = resolve;
  });
  const { replicas, open, ask, pid, socket } = await cluster([{ text: "Early words", hold }]);
  expect(new Set([await pid(), await pid()])).toEqual(new Set(replicas.map(({ child }) => child.pid)));
  expect((await ask("/lab", { ...SIGNED, "x-forwarded-for": "192.0.2.99" })).body).toBe("192.0.2.1");

  const allowed = socket("https://chela.example.com");
  await once(allowed, "open");
  allowed.send(JSON.stringify({ _tag: "Request", id: "1", tag: "health", payload: {}, headers: [] }));
  expect(String((await once(allowed, "message"))[0])).toContain('"ok":true');
  allowed.close();
  await expect(once(socket("https://other.example"), "open")).rejects.toThrow("403");

  // The model ends its answer only once the first words have come through.
  const messages = [{ role: "user", content: "Hello" }];
  const stream = await open("/v1/chat/completions", SIGNED, { model: "openclaw", stream: true, messages });
  let streamed = "";
  for await (const [chunk] of on(stream, "data", { close: ["end"] })) {
    streamed += chunk;
    if (streamed.includes("Early words")) finish();
  }
  expect(streamed).toMatch(/Early words.*\[DONE\]/s);

  const script = /src="\.(\/_chela\/[^"]+)"/.exec((await ask("/")).body)?.[1] ?? "/no-script";
  expect((await ask(script)).headers["content-type"]).toMatch(/javascript/);

  for (const address of ["192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"]) {
    const client = { "x-test-client": address };
    const tab = { pluginId: "lab", id: "home", scopes: ["operator.read"] };
    const { ticket } = JSON.parse((await ask("/_chela/grants", { ...SIGNED, ...client }, tab)).body);
    const redeemed = await ask("/_chela/probe", client, { ticket });
    expect(redeemed.status).toBe(204);
    const granted = { ...client, cookie: redeemed.headers["set-cookie"]?.[0].split(";")[0] };
    expect([(await ask("/lab", granted)).body, (await ask("/lab", granted)).body]).toEqual([address, address]);
    expect((await ask("/lab", client)).status).toBe(401);
  }
});

it("no call fails while a replica is taken out and stopped", async () => {
  const { replicas, markDown, pid } = await cluster();
  const [leaving, staying] = replicas;
  const served = [await pid(), await pid()];
  let isStopped = false;
  const load = async () => {
    while (!isStopped) served.push(await pid());
  };
  const stop = async () => {
    await markDown(leaving.port);
    leaving.child.kill();
    expect((await leaving.ended).code).toBe(0);
  };
  await Promise.all([load(), load(), stop().finally(() => (isStopped = true))]);
  expect(new Set(served)).toEqual(new Set([leaving.child.pid, staying.child.pid]));
});

it("a call whose replica is killed is not repeated, and later calls go to the other", async () => {
  const { replicas, invoke, pid } = await cluster();
  const call = invoke("hang");
  const busy = await Promise.any(replicas.map((replica) => replica.sees(/hanging/).then(() => replica)));
  busy.child.kill("SIGKILL");
  expect((await call).status).toBe(502);
  const other = replicas[1 - replicas.indexOf(busy)];
  expect([await pid(), await pid(), await pid()]).toEqual(Array(3).fill(other.child.pid));
  other.child.kill();
  expect((await other.ended).stderr).not.toContain("hanging");
});
