import { expect, it } from "vitest";
import * as limits from "../../src/adapters/gateway/limits.js";
import { isJsonContentType } from "../../src/adapters/plugin-sdk/lib/webhooks/guards.js";
import { secretIn, subprotocolsFor } from "../../src/adapters/rpc/credentials.js";
import { nestsDeeperThan } from "../../src/domain/data.js";
import { opensDeeperThan } from "../../src/domain/gateway/nesting.js";
import { GatewayEvents } from "../../src/services/gateway/gateway-events.js";
import { fc } from "../support/property.js";
import { connect, dial, gateway, lab, signal, TOKEN } from "./support.js";

const MIB = "x".repeat(2 ** 20);

const nested = (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

const rpcSocket = ({ ws }) => dial(`${ws}/rpc`, {}, subprotocolsFor(TOKEN));

it("takes a frame of 25 MiB once signed in, and closes with 1009 past that", async () => {
  const { call, send, closed } = await connect(
    await gateway({ plugins: [lab({ size: ({ params }) => params.length })] }),
  );
  expect((await call("size", "x".repeat(limits.MAX_FRAME_BYTES - 100))).payload).toBe(limits.MAX_FRAME_BYTES - 100);
  send("x".repeat(limits.MAX_FRAME_BYTES + 1));
  expect((await closed).code).toBe(1009);
});

it("takes only 64 KiB before sign-in, even in a frame that never ends", async () => {
  const { socket, closed } = await dial((await gateway()).ws);
  socket.send("x".repeat(limits.MAX_HANDSHAKE_BYTES + 100), { fin: false });
  expect((await closed).code).toBe(1009);
});

it("refuses params that nest past 128 levels, and parses no frame that nests without end", async () => {
  const { send, next, closed } = await connect(await gateway({ plugins: [lab({ any: () => true })] }));
  const request = (depth: number) => send(`{"type":"req","id":"1","method":"any","params":${nested(depth)}}`);
  request(128);
  expect((await next()).ok).toBe(true);
  request(129);
  expect((await next()).error.message).toContain("nests deeper than 128");
  request(5_000_000);
  expect((await closed).code).toBe(1009);
});

it("measures nesting in text as it is once parsed, whatever the strings hold", () => {
  const awkward = fc.array(fc.constantFrom(...'"\\[]{}é')).map((signs) => signs.join(""));
  fc.assert(
    fc.property(awkward, fc.jsonValue(), fc.nat(4), (text, value, limit) => {
      const json = JSON.stringify([text, value]);
      expect(opensDeeperThan(Buffer.from(json), limit)).toBe(nestsDeeperThan(JSON.parse(json), limit));
    }),
  );
});

it("refuses a call past 1,024 under way on one socket, of either protocol, and serves again", async () => {
  const finish = signal();
  const server = await gateway({ plugins: [lab({ slow: () => finish })] });
  const [classic, rpc] = [await connect(server), await rpcSocket(server)];
  for (let id = 0; id <= limits.MAX_CALLS_IN_FLIGHT; id++) {
    classic.send({ type: "req", id: `${id}`, method: "slow" });
    rpc.send({ _tag: "Request", id: `${id}`, tag: "call", payload: { method: "slow" } });
  }
  expect(await classic.next()).toMatchObject({ id: "1024", error: { code: "UNAVAILABLE", retryable: true } });
  expect(await rpc.next()).toMatchObject({ requestId: "1024", exit: { cause: { error: { code: "gateway_busy" } } } });
  finish.resolve(true);
  await classic.next(({ id }) => id === "1023");
  expect((await classic.call("health")).ok).toBe(true);
});

it("lets an address have 128 sockets that have not signed in, and no more until one goes", async () => {
  const server = await gateway();
  const signedIn = await connect(server);
  const strangers = await Promise.all(Array.from({ length: limits.MAX_STRANGERS_PER_ADDRESS }, () => dial(server.ws)));
  await expect(dial(server.ws)).rejects.toThrow("503");
  expect((await signedIn.call("health")).ok).toBe(true);
  await server.pass(limits.HANDSHAKE_MS);
  await Promise.all(strangers.map(({ closed }) => closed));
  await expect.poll(async () => (await connect(server)).hello.ok).toBe(true);
});

it("holds 2,048 sockets, and refuses the next", async () => {
  const server = await gateway();
  for (let open = 0; open < limits.MAX_SOCKETS; open += 64)
    await Promise.all(Array.from({ length: 64 }, () => rpcSocket(server)));
  await expect(rpcSocket(server)).rejects.toThrow("503");
});

const flooded = async () => {
  const server = await gateway();
  const events = server.services.unsafeMap.get(GatewayEvents.key);
  const isHeard = () => events.hasAudience({ scope: "operator.admin" });
  /** Gives the MiB that were sent before the gateway let go of its only admin. */
  const flood = () => {
    let sent = 0;
    for (; sent < 200 && isHeard(); sent++) events.publish({ event: "big", payload: MIB, scope: "operator.admin" });
    return sent;
  };
  return { server, flood };
};

it("cuts off a reader that is 50 MiB behind, and serves the others", async () => {
  const { server, flood } = await flooded();
  const [slow, other] = [await connect(server), await connect(server, { scopes: [] })];
  slow.socket.pause();
  // The system's own socket buffers hold a little more.
  expect(flood()).toSatisfy((sent) => sent >= 50 && sent < 80);
  expect((await other.call("health")).ok).toBe(true);
  slow.socket.resume();
  expect([1006, 1008]).toContain((await slow.closed).code);
});

it("begins no more calls for a client that sends many at once, and reads no answer", async () => {
  let begun = 0;
  const big = ({ respond }) => respond(true, MIB + ++begun);
  const server = await gateway({ plugins: [lab({ big })] });
  const events = server.services.unsafeMap.get(GatewayEvents.key);
  const { socket, send } = await connect(server);
  socket.pause();
  for (let id = 0; id < 300; id++) send({ type: "req", id: `${id}`, method: "big" });
  await expect.poll(() => events.hasAudience({ scope: "operator.admin" }), { timeout: 20_000 }).toBe(false);
  expect(begun).toBeLessThan(80);
});

it("ends an event stream that is 50 MiB behind, and tells why", async () => {
  const { server, flood } = await flooded();
  const { send, next } = await rpcSocket(server);
  send({ _tag: "Request", id: "1", tag: "events", payload: {} });
  expect((await next()).values).toMatchObject([{ event: "subscribed" }]);
  expect(flood()).toBe(51);
  send({ _tag: "Ack", requestId: "1" });
  expect((await next()).exit.cause.error.code).toBe("client_too_slow");
});

it.each(["{", { _tag: "Request", id: "x", tag: "health" }, { _tag: "Eof" }])(
  "closes a socket at /rpc that sends %j",
  async (frame) => {
    const { send, closed } = await rpcSocket(await gateway());
    send(frame);
    expect((await closed).code).toBe(1007);
  },
);

it("names only the first fault of large params", async () => {
  const { call } = await connect(await gateway());
  const refusalOf = async (count: number) => (await call("sessions.preview", { keys: Array(count).fill(1) })).error;
  expect((await refusalOf(2)).message).toContain("keys[1]");
  expect((await refusalOf(100_000)).message).toBe("invalid sessions.preview params: keys[0] must be string");
});

it("reads a stranger's headers with a million spaces in them", () => {
  const spaces = " ".repeat(2 ** 20);
  expect(secretIn(`a${spaces}b, ${subprotocolsFor(TOKEN).join(" , ")}`)).toBe(TOKEN);
  expect([isJsonContentType(`${spaces}x`), isJsonContentType(`${spaces}application/json`)]).toEqual([false, true]);
});
