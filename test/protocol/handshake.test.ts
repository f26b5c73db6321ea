import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { describe, expect, it } from "vitest";
import { HANDSHAKE_MS, TICK_MS } from "../../src/adapters/gateway/limits.js";
import { connect, connectParams, dial, gateway, lab, TOKEN } from "./support.js";

const client = (id: string, mode: string) => ({ client: { id, mode, version: "0", platform: "linux" } });

it("challenges each socket afresh, and says hello with its methods and limits", async () => {
  const server = await gateway({ plugins: [lab({ "lab.ping": () => "pong" })] });
  const challenge = async () => (await (await dial(server.ws)).next()).payload;
  const [first, second] = [await challenge(), await challenge()];
  expect(first).toEqual({ nonce: expect.any(String), ts: await server.now() });
  expect(second.nonce).not.toBe(first.nonce);
  expect((await connect(server, { minProtocol: 3, maxProtocol: 9 })).hello.payload).toMatchObject({
    type: "hello-ok",
    protocol: 4,
    features: { methods: expect.arrayContaining(["health", "tools.invoke", "lab.ping"]) },
    snapshot: { suspension: { phase: "accepting" } },
    auth: { method: "token", role: "operator", scopes: ["operator.admin"] },
    policy: { maxPayload: 26_214_400, maxBufferedBytes: 52_428_800, tickIntervalMs: 30_000 },
  });
});

it.each([
  ["only protocol 3", { minProtocol: 3, maxProtocol: 3 }, "INVALID_REQUEST", "PROTOCOL_MISMATCH", 1002],
  ["a wrong token", { auth: { token: "a-wrong-secret" } }, "INVALID_REQUEST", "AUTH_TOKEN_MISMATCH", 1008],
  ["no token and no device", { auth: undefined }, "NOT_PAIRED", "DEVICE_IDENTITY_REQUIRED", 1008],
  ["an unknown mode", client("cli", "operator"), "INVALID_REQUEST", undefined, 1008],
  ["an unknown key", { scope: [] }, "INVALID_REQUEST", undefined, 1008],
  ["a token that is a list", { auth: { token: ["a-wrong-secret"] } }, "INVALID_REQUEST", undefined, 1008],
  ["a node with no device", { role: "node" }, "NOT_PAIRED", "DEVICE_IDENTITY_REQUIRED", 1008],
])("refuses a connect with %s, and closes", async (_name, params, code, detail, close) => {
  const { hello, closed } = await connect(await gateway(), params);
  expect([hello.ok, hello.error.code, hello.error.details.code]).toEqual([false, code, detail]);
  expect(JSON.stringify([hello, await closed])).not.toContain("a-wrong-secret");
  expect((await closed).code).toBe(close);
});

it("runs nothing that is sent before connect, or behind one that fails", async () => {
  let runs = 0;
  const server = await gateway({ plugins: [lab({ "lab.run": () => ++runs })] });
  const early = await dial(server.ws);
  expect((await early.call("lab.run")).error.code).toBe("INVALID_REQUEST");
  const hasty = await dial(server.ws);
  for (const token of ["wrong", TOKEN])
    hasty.send({ type: "req", id: token, method: "connect", params: connectParams({ auth: { token } }) });
  hasty.send({ type: "req", id: "2", method: "lab.run" });
  expect([(await early.closed).code, (await hasty.closed).code, runs]).toEqual([1008, 1008, 0]);
});

it("closes a socket that stays silent for 15 s, and keeps one that signed in", async () => {
  const server = await gateway();
  const [silent, signedIn] = [await dial(server.ws), await connect(server)];
  await server.pass(HANDSHAKE_MS);
  expect(await silent.closed).toEqual({ code: 1008, reason: "handshake timeout" });
  expect((await signedIn.call("health")).ok).toBe(true);
});

it("takes a password, and no secret at all with auth off", async () => {
  const server = await gateway({}, { password: "pässword" });
  expect((await connect(server, { auth: { password: "pässword" } })).hello.payload.auth.method).toBe("password");
  expect((await connect(server, { auth: { password: "x" } })).hello.error.details.code).toBe("AUTH_PASSWORD_MISMATCH");
  expect((await connect(await gateway({}, { auth: "none" }), { auth: undefined })).hello.ok).toBe(true);
});

it("counts failed sign-ins on sockets and over HTTP together", async () => {
  const server = await gateway({
    config: { gateway: { auth: { rateLimit: { maxAttempts: 2, exemptLoopback: false } } } },
  });
  await connect(server, { auth: { token: "wrong" } });
  await fetch(`${server.url}/rpc`, { method: "POST", headers: { authorization: "Bearer wrong" } });
  const { error } = (await connect(server)).hello;
  expect(error).toMatchObject({ retryable: true, details: { code: "AUTH_RATE_LIMITED" } });
  await server.pass(error.retryAfterMs);
  expect((await connect(server)).hello.ok).toBe(true);
});

it("refuses a client behind a proxy that is not trusted", async () => {
  const { hello } = await connect(await gateway(), {}, { headers: { "x-forwarded-for": "203.0.113.9" } });
  expect(hello.error.details.problem.fix).toContain("gateway.trustedProxies");
});

it("opens a socket only for pages that the config allows", async () => {
  const server = await gateway({ config: { gateway: { controlUi: { allowedOrigins: ["https://ui.example"] } } } });
  for (const path of ["/", "/rpc"])
    await expect(dial(server.ws + path, { origin: "https://other.example" })).rejects.toThrow("403");
  expect((await connect(server, {}, { origin: "https://ui.example" })).hello.payload.auth.scopes).toEqual([]);
});

it.each([
  [client("cli", "cli"), ["operator.admin"]],
  [client("test", "test"), []],
  [{ scopes: undefined }, []],
])("without a device, %j is granted %j", async (params, scopes) => {
  expect((await connect(await gateway(), params)).hello.payload.auth.scopes).toEqual(scopes);
});

describe("a signed device", () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const raw = publicKey.export({ format: "jwk" }).x as string;
  const id = createHash("sha256").update(Buffer.from(raw, "base64url")).digest("hex");

  const signIn = async (version: string, changed = {}, { token = TOKEN, ...params }: any = {}) => {
    const socket = await dial((await gateway()).ws);
    const { nonce, ts } = (await socket.next()).payload;
    const signed = `${version}|${id}|test|test|operator|operator.read|${ts}|${token}|${nonce}`;
    const signature = sign(null, Buffer.from(version === "v3" ? `${signed}|linux|` : signed), privateKey);
    const device = { id, publicKey: raw, signature: signature.toString("base64url"), signedAt: ts, nonce, ...changed };
    const base = { ...client("test", "test"), scopes: ["operator.read"], auth: { token }, device };
    return socket.call("connect", connectParams({ ...base, ...params }));
  };

  it.each(["v2", "v3"])("gets its scopes with a %s signature", async (version) =>
    expect((await signIn(version)).payload.auth.scopes).toEqual(["operator.read"]),
  );

  it("may give its key as PEM", async () =>
    expect((await signIn("v2", { publicKey: publicKey.export({ format: "pem", type: "spki" }) })).ok).toBe(true));

  it.each([
    ["DEVICE_AUTH_DEVICE_ID_MISMATCH", { id: "another" }, {}],
    ["DEVICE_AUTH_PUBLIC_KEY_INVALID", { publicKey: "-----BEGIN nonsense" }, {}],
    ["DEVICE_AUTH_SIGNATURE_EXPIRED", { signedAt: 120_001 }, {}],
    ["DEVICE_AUTH_NONCE_REQUIRED", { nonce: " " }, {}],
    ["DEVICE_AUTH_NONCE_MISMATCH", { nonce: "an earlier one" }, {}],
    ["DEVICE_AUTH_SIGNATURE_INVALID", {}, { scopes: ["operator.admin"] }],
    ["AUTH_TOKEN_MISSING", {}, { token: "" }],
    ["AUTH_TOKEN_MISMATCH", {}, { token: "wrong" }],
  ])("is refused with %s", async (code, changed, params) =>
    expect((await signIn("v3", changed, params)).error.details.code).toBe(code),
  );
});

it("ticks with a rising seq, and drops a peer that answers no ping", async () => {
  const server = await gateway();
  const [alive, deaf] = [await connect(server), await connect(server, {}, { autoPong: false })];
  for (const seq of [1, 2]) {
    await server.pass(TICK_MS);
    expect(await alive.event("tick")).toEqual({ type: "event", event: "tick", payload: { ts: seq * TICK_MS }, seq });
    await alive.call("health");
  }
  expect((await deaf.closed).code).toBe(1001);
});

it("says shutdown, and closes with 1012", async () => {
  const server = await gateway();
  const [{ frames, closed }, stranger] = [await connect(server), await dial(server.ws)];
  await server.close();
  expect([(await closed).code, (await stranger.closed).code]).toEqual([1012, 1012]);
  expect(frames).toEqual([{ type: "event", event: "shutdown", payload: { reason: "gateway stopping" }, seq: 1 }]);
});
