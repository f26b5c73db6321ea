import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, it } from "vitest";
import { user } from "../support/cli.js";
import { writeFiles } from "../support/scratch.js";

const TOKEN = "the-gateway-token";

const source = (version: string) => `export default (api) => {
  api.registerGatewayMethod("lab.echo", ({ params }) => params);
  api.registerGatewayMethod("lab.version", () => "${version}");
  api.registerGatewayMethod("lab.huge", () => "x".repeat(101 * 2 ** 20));
  api.registerGatewayMethod("lab.twice", ({ respond }) => {
    respond(true, { status: "accepted" });
    respond(true, { status: "ok" });
  });
  api.registerGatewayMethod("lab.slow", () => {
    console.error("call began");
    return new Promise((done) => process.stdin.once("data", () => done("finished")));
  });
};`;

/** A user whose gateway is running. Its port is in the environment, as it would be for a gateway on a fixed one. */
const running = async (gateway = {}) => {
  const me = user({ lab: { source: source("one") } }, { gateway: { auth: { token: TOKEN }, ...gateway } });
  const server = me.start("gateway run --port 0");
  const [, port] = await server.sees(/Listening on \w+:\/\/127\.0\.0\.1:(\d+)/);
  const chela = (args: string | string[], input?: string) =>
    me.chela(args, { env: { CHELA_GATEWAY_PORT: port }, input });
  return { ...me, server, port, chela };
};

describe("gateway call", () => {
  it("prints the bare payload, and errors in OpenClaw's shape", async () => {
    const { chela } = await running();
    expect(await chela("gateway call lab.echo --params {a:1} --json")).toMatchObject({ code: 0, json: { a: 1 } });
    expect((await chela("gateway call lab.echo --params -", '{"a":2}')).json).toEqual({ a: 2 });
    expect((await chela("gateway call lab.twice --expect-final")).json).toEqual({ status: "ok" });
    expect(await chela("gateway call nope --json")).toMatchObject({
      code: 1,
      json: { ok: false, error: { type: "gateway_request_error", code: "INVALID_REQUEST", retryable: false } },
    });
    expect((await chela("gateway call lab.slow --timeout 1000 --json")).json.error.code).toBe("gateway_timeout");
  });

  it("never sends the config's secret to --url, and needs no config there", async () => {
    const { chela, port, home } = await running({ reload: { mode: "off" } });
    const there = `gateway call health --json --url ws://127.0.0.1:${port}`;
    expect((await chela(there)).json.error.code).toBe("NOT_PAIRED");
    expect((await chela("gateway call health --expect-url ws://127.0.0.1:1")).stderr).toContain("not the one expected");
    for (const flag of ["--expect-url ws://127.0.0.1:1", "--tls-fingerprint ab"])
      expect((await chela(`${there}/?key=hush ${flag}`)).json.error.message).toMatch(/:\d+\/,? /);
    writeFiles(home, { ".chela/chela.json5": "{ broken" });
    expect((await chela(`${there} --token ${TOKEN}`)).json.ok).toBe(true);
  });

  it("does not say that there is no gateway, when its answer is too large", async () => {
    const { error } = (await (await running()).chela("gateway call lab.huge --json --timeout 60000")).json;
    expect(error.message).toMatch(/^The connection .* failed: Max payload/);
  });

  it("says how to start a gateway when none is there", async () => {
    const { chela, server } = await running();
    server.child.kill("SIGTERM");
    await server.ended;
    expect(await chela("health --json")).toMatchObject({
      code: 1,
      json: { error: { type: "gateway_transport_error", fix: expect.stringContaining("chela gateway run") } },
    });
  });

  it("waits for a gateway that is starting, for as long as it is told to", async () => {
    // It holds the port and drops each caller, so the gateway starts only after a try has failed.
    const early = createServer((socket) => socket.destroy());
    await once(early.listen(0, "127.0.0.1"), "listening");
    const { port } = early.address() as AddressInfo;
    const me = user({}, { gateway: { port, auth: { token: TOKEN } } });
    expect((await me.chela("health --wait 0.3 --json")).json.error.code).toBe("gateway_unreachable");

    const waiting = me.chela("health --wait 50");
    await once(early, "connection");
    await once(early.close(), "close");
    me.start("gateway run");
    expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringContaining("Gateway: OK") });
  });

  it("trusts the config's own certificate or a pinned one, and no other", async () => {
    const { chela, port } = await running({ tls: { enabled: true } });
    expect((await chela("gateway health")).stdout).toBe("Gateway: OK\nPlugins: lab\n");
    const there = `health --url wss://127.0.0.1:${port} --token ${TOKEN}`;
    expect((await chela(there)).stderr).toContain("--tls-fingerprint");
    const refused = await chela(`${there} --tls-fingerprint ${"0".repeat(64)}`);
    expect(refused.code).toBe(1);
    const shown = /fingerprint is (\w{64})/.exec(refused.stderr)?.[1];
    expect((await chela(`${there} --tls-fingerprint sha256:${shown?.toUpperCase()}`)).code).toBe(0);
  });
});

it("suspends only an idle gateway, and resumes it", async () => {
  const { chela, server } = await running();
  const slow = chela("gateway call lab.slow --timeout 60000");
  await server.sees(/call began/);
  expect(await chela("gateway suspend --json")).toMatchObject({ code: 1, json: { status: "busy", activeCount: 1 } });
  const waiting = chela("gateway suspend --wait 60 --request-id snapshot --json");
  server.child.stdin.write("go");
  const { json } = await waiting;
  expect([json.status, json.requestId, (await slow).json]).toEqual(["ready", "snapshot", "finished"]);
  expect((await chela("gateway call lab.version --json")).json.error).toMatchObject({
    code: "UNAVAILABLE",
    retryable: true,
  });
  expect((await chela("gateway resume another --json")).json.error.code).toBe("INVALID_REQUEST");
  expect((await chela(`gateway resume ${json.suspensionId} --json`)).json).toEqual({
    ok: true,
    status: "running",
    resumed: true,
  });
  expect((await chela("gateway call lab.version")).json).toBe("one");
});

it("reloads a plugin, and keeps the old code when the edit is broken", async () => {
  const { chela, home } = await running();
  writeFiles(home, { "plugins/lab/index.js": source("two") });
  expect((await chela("plugins reload lab --json")).json).toMatchObject({
    ok: true,
    restartRequired: false,
    pluginIds: ["lab"],
    runtime: { operationId: expect.any(String), generation: expect.any(Number), pluginIds: ["lab"] },
  });
  writeFiles(home, { "plugins/lab/index.js": "export default (" });
  expect(await chela("plugins reload lab")).toMatchObject({ code: 1, stderr: expect.stringContaining("index.js") });
  expect((await chela("gateway call lab.version")).json).toBe("two");
});

it("restarts a gateway, and returns once it serves again", async () => {
  const { server, port, home, start, chela } = await running();
  server.child.kill("SIGTERM");
  await server.ended;
  await start(`gateway run --port ${port}`).sees(/Listening/);
  writeFiles(home, { "plugins/lab/index.js": source("two") });
  expect((await chela("gateway restart --json")).json).toMatchObject({ ok: true, result: "restarted" });
  expect((await chela("gateway call lab.version")).json).toBe("two");
});
