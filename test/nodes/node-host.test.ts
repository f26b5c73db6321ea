import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Fiber from "effect/Fiber";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { WebSocketServer } from "ws";
import { identityIn } from "../../src/adapters/nodes/identity.js";
import { runNodeHost } from "../../src/adapters/nodes/node-host.js";
import { catalogHost } from "../../src/adapters/presets/cli.js";
import { RegistrationModes } from "../../src/services/plugins/registration-modes.js";
import { signal, TOKEN } from "../protocol/support.js";
import { hostOptions, inline, refusal } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { allowing, codeOf, fakeNode, fleet } from "./support.js";

const until = <A>(check: () => A) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

/** The real node host, in this process and on the gateway's test clock. */
const nodeOf = async (gw, commands: any[], { secret = TOKEN, ...given }: any = {}) => {
  const register = (api) => commands.forEach((command) => void api.registerNodeHostCommand(command));
  const { options, logs } = hostOptions({ plugins: [inline("lab", register)], ...given });
  const target = { url: gw.ws, secret, isOwn: false, fingerprint: undefined };
  const serve = Effect.flatMap(RegistrationModes, (modes) => modes.snapshot("full")).pipe(
    Effect.flatMap(({ registry }) => runNodeHost(registry, { target })),
    Effect.scoped,
    Effect.provide(catalogHost(options)),
  );
  const fiber: any = await gw.run(Effect.forkDaemon(Effect.flip(serve)));
  const stop = () => Effect.runPromise(Fiber.interrupt(fiber));
  onTestFinished(async () => void (await stop()));
  const told = (pattern: RegExp) => logs.map(({ message }) => message).filter((message) => pattern.test(message));
  const key = Either.getOrThrow(identityIn(options.stateDir));
  return { key, nodeId: key.deviceId, stop, told, failure: (): Promise<any> => Effect.runPromise(Fiber.join(fiber)) };
};

const served = async (commands: any[], given?: any) => {
  const got: any = {};
  const gw = await fleet({
    config: allowing(...commands.map(({ command }) => command)),
    plugins: [inline("caller", (api) => void Object.assign(got, { nodes: api.runtime.nodes }))],
  });
  const node = await nodeOf(gw, commands, given);
  await until(() => expect(node.told(/^Connected/)).toHaveLength(1));
  await gw.approve(node);
  const open = (more = {}) => got.nodes.openDuplex({ nodeId: node.nodeId, command: "lab.echo", ...more });
  return { gw, node, open };
};

const standIn = async (options = {}) => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, ...options });
  onTestFinished(() => server.close());
  await new Promise((listening) => server.on("listening", listening));
  return { server, ws: `ws://127.0.0.1:${(server.address() as any).port}` };
};

const echo = (more = {}) => ({ command: "lab.echo", handle: async (json) => json ?? "null", ...more });

describe("a node", () => {
  it("declares what is available under its own config, once it is prepared", async () => {
    let prepared = 0;
    const prepare = async () => void prepared++;
    const tool = (name) => ({ agentTool: { name, description: "d", mcp: { server: "s", tool: "t" } } });
    const isAvailable = ({ config, env }) => prepared === 1 && config.lab.on && env.LAB === "1";
    const commands = [
      echo({ cap: "echo", prepare, isAvailable, ...tool("echo") }),
      echo({ command: "lab.off", cap: "off", prepare, isAvailable: () => false, ...tool("off") }),
      echo({ command: "lab.broken", isAvailable: ({ nothing }) => nothing.here }),
      echo({ command: "lab.async", isAvailable: async () => false }),
    ];
    const { gw, node } = await served(commands, { config: { lab: { on: true } }, env: { LAB: "1" } });
    expect(await gw.describe(node)).toMatchObject({
      commands: ["lab.echo"],
      caps: ["echo"],
      nodePluginTools: [{ pluginId: "lab", name: "echo", command: "lab.echo", mcp: { server: "s", tool: "t" } }],
    });
  });

  it("leaves out a command whose name or cap no gateway takes, and serves the rest", async () => {
    const { gw, node } = await served([echo(), echo({ command: "lab echo" }), echo({ command: "lab.b", cap: "é" })]);
    expect((await gw.describe(node)).commands).toEqual(["lab.echo"]);
    expect(node.told(/It is left out/)).toHaveLength(2);
  });

  it("runs a command with its params and context, and tells of a failure", async () => {
    const { gw, node } = await served([
      echo({
        handle: async (json, io, { sessionKey, sendNodeEvent }) =>
          JSON.stringify({ json, hasIo: io !== undefined, sessionKey, sent: await sendNodeEvent("lab.rang", 1) }),
      }),
      echo({ command: "lab.throws", handle: () => Promise.reject(new Error("It broke.")) }),
      echo({ command: "lab.object", handle: () => ({}) }),
      echo({ command: "lab.huge", handle: () => "x".repeat(26_000_000) }),
    ]);
    for (const [command, message] of Object.entries({ throws: /It broke/, object: /JSON text/, huge: /more than/ }))
      expect((await gw.invoke(node, `lab.${command}`)).error.message).toMatch(message);
    const { payload } = await gw.invoke(node, "lab.echo", { params: [1], sessionKey: "s" });
    expect(payload.payload).toMatchObject({ json: "[1]", hasIo: false, sessionKey: "s", sent: { handled: true } });
  });

  it("aborts a command that is cancelled or loses its gateway, and cleans up", async () => {
    const signals: AbortSignal[] = [];
    const cleaned = signal();
    const handle = (_json, _io, context) => new Promise(() => signals.push(context.signal));
    const { gw, node } = await served([echo({ handle, onDisconnect: () => cleaned.resolve(signals[1]?.aborted) })]);
    const calls = [gw.invoke(node, "lab.echo", { timeoutMs: 1_000 }), gw.invoke(node)];
    await until(() => expect(signals).toHaveLength(2));
    await gw.pass(1_000);
    await until(() => expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]));
    await gw.admin.call("node.pair.remove", { nodeId: node.nodeId });
    expect(await cleaned).toBe(true);
    expect((await Promise.all(calls)).map(codeOf)).toEqual(["node_timeout", "node_disconnected"]);
  });

  it("declares again when availability changes, once its calls have ended", async () => {
    const [began, mayEnd] = [signal(), signal()];
    const watch: any = { on: false, stopped: false };
    const watchAvailability = (_context, onChange) => {
      watch.onChange = onChange;
      return () => Object.assign(watch, { stopped: true });
    };
    const { gw, node } = await served([
      echo({ handle: () => began.resolve() ?? mayEnd }),
      echo({ command: "lab.later", isAvailable: () => watch.on, watchAvailability }),
    ]);
    const call = gw.invoke(node);
    await began;
    watch.on = true;
    watch.onChange();
    await gw.admin.call("health");
    mayEnd.resolve("1");
    expect((await call).payload.payload).toBe(1);
    await until(async () => {
      await gw.pass(100);
      expect(await gw.pending()).toMatchObject([{ commands: ["lab.echo", "lab.later"] }]);
    });
    await node.stop();
    expect(watch.stopped).toBe(true);
  });

  it("tries again with growing waits while its gateway refuses sockets", async () => {
    const gw = await fleet();
    const { ws } = await standIn({ verifyClient: () => false });
    const node = await nodeOf({ ...gw, ws }, []);
    await until(async () => {
      await gw.pass(500);
      expect(node.told(/Trying again/).length).toBeGreaterThan(4);
    });
    const waits = node.told(/Trying again/).map((line) => Number(/in ([\d.]+) s\.$/.exec(line)?.[1]));
    expect(waits).toEqual(waits.toSorted((a, b) => a - b));
    expect(waits[4]).toBeGreaterThanOrEqual(4);
  });

  it("connects again when its gateway has fallen silent", async () => {
    const gw = await fleet();
    const { server, ws } = await standIn();
    server.on("connection", (socket) => {
      socket.send(JSON.stringify({ event: "connect.challenge", payload: { nonce: "n", ts: 0 } }));
      socket.on("message", (data) => socket.send(JSON.stringify({ id: JSON.parse(String(data)).id, ok: true })));
    });
    const node = await nodeOf({ ...gw, ws }, []);
    await until(async () => {
      await gw.pass(30_000);
      expect(node.told(/^Connected/).length).toBeGreaterThan(1);
    });
    expect(node.told(/Trying again/)[0]).toMatch(/^The gateway has been silent for 90 s/);
  });

  it("gives up on a wrong secret, a failed preparation, and a twin with its key", async () => {
    const { gw, node } = await served([echo()]);
    expect((await (await nodeOf(gw, [], { secret: "wrong" })).failure()).details.code).toBe("AUTH_TOKEN_MISMATCH");
    const unprepared = await nodeOf(gw, [echo({ prepare: () => Promise.reject(new Error("No driver.")) })]);
    expect((await unprepared.failure()).message).toBe("lab.echo cannot be prepared: No driver.");
    await fakeNode(gw, { key: node.key });
    expect((await node.failure()).code).toBe("node_identity_invalid");
  });
});

describe("a duplex call", () => {
  const mirror = (ended = signal()) =>
    echo({
      duplex: true,
      handle: (_json, { frames, signal }) =>
        new Promise((resolve) => {
          signal.addEventListener("abort", () => ended.resolve("aborted"));
          frames.onMessage((message) => void (message.length > 0 ? frames.send(message) : resolve('"bye"')));
        }),
    });

  it("carries large messages both ways, and ends with the result once they are delivered", async () => {
    const channel = await (await served([mirror()])).open();
    const got: boolean[] = [];
    const large = Buffer.from(Array.from({ length: 100_000 }, (_, at) => at % 251));
    channel.onMessage(async (message) => void got.push(large.equals(await message)));
    await Promise.all([large, large, new Uint8Array()].map(channel.send));
    expect([(await channel.closed).payload, got]).toEqual(["bye", [true, true]]);
    expect((await refusal(channel.send(large))).message).toBe("The channel is closed.");
  });

  it.each([
    ["its caller closes it", (channel) => channel.close(), /closed by its caller/],
    [
      "its listener throws",
      (channel) => channel.onMessage(() => JSON.parse("{")) && channel.send(Uint8Array.of(1)),
      /JSON/,
    ],
  ])("is cancelled on the node when %s", async (_when, act, message) => {
    const ended = signal();
    const channel = await (await served([mirror(ended)])).open();
    await act(channel);
    expect((await refusal(channel.closed)).message).toMatch(message);
    expect(await ended).toBe("aborted");
  });

  it("refuses a message past its limit, and fails when the node stops", async () => {
    const { node, open } = await served([mirror()]);
    const channel = await open({ maxMessageBytes: 4 });
    expect((await refusal(channel.send(new Uint8Array(5)))).details.problem.code).toBe("node_limit");
    await node.stop();
    expect((await refusal(channel.closed)).details.problem.code).toBe("node_disconnected");
  });
});

it("a node's key lasts, is for its owner alone, and is never replaced when damaged", () => {
  const stateDir = scratch();
  const file = join(stateDir, "node", "device-key.pem");
  const { deviceId } = Either.getOrThrow(identityIn(stateDir));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  chmodSync(file, 0o644);
  expect([Either.getOrThrow(identityIn(stateDir)).deviceId, statSync(file).mode & 0o777]).toEqual([deviceId, 0o600]);
  writeFileSync(file, "damaged");
  expect(identityIn(stateDir)).toMatchObject({ left: { code: "node_identity_invalid" } });
  expect(readFileSync(file, "utf8")).toBe("damaged");
});
