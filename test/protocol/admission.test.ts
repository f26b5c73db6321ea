import { expect, it } from "vitest";
import { createClient } from "../../src/adapters/rpc/public.js";
import { aborted } from "../http/support.js";
import { echoTool, refusal, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { connect, gateway, lab, signal, TOKEN } from "./support.js";

it("drains for a suspension, refuses work on every transport, and serves again", async () => {
  const [began, finish] = [signal(), signal()];
  const server = await gateway({
    plugins: [lab({ slow: () => began.resolve() ?? finish })],
    tools: [echoTool("echo")],
  });
  const { call, event } = await connect(server);
  const overHttp = await createClient({ url: server.url, token: TOKEN });
  const slow = call("slow");
  await began;
  expect((await overHttp.call("gateway.suspend.prepare", { requestId: "a" })).status).toBe("busy");
  const { status, suspensionId } = (await call("gateway.suspend.prepare", { requestId: " a ", drain: true })).payload;
  expect([status, (await event("gateway.suspension")).payload.phase]).toEqual(["draining", "draining"]);

  const notNow = { code: "UNAVAILABLE", retryable: true };
  expect((await call("slow")).error).toMatchObject(notNow);
  expect((await call("gateway.suspend.prepare", { requestId: "b" })).error).toMatchObject(notNow);
  expect((await refusal(overHttp.call("tools.invoke", { name: "echo" }))).code).toBe("host_suspended");
  expect((await connect(server)).hello.payload.snapshot.suspension.phase).toBe("draining");

  finish.resolve("done");
  expect([(await slow).payload, (await event("gateway.suspension")).payload.phase]).toEqual(["done", "prepared"]);
  expect((await overHttp.call("gateway.suspend.status", { suspensionId })).status).toBe("ready");
  expect((await call("gateway.suspend.resume", { suspensionId: "another" })).error.code).toBe("INVALID_REQUEST");
  for (const resumed of [true, false])
    expect((await overHttp.call("gateway.suspend.resume", { suspensionId })).resumed).toBe(resumed);
  expect((await overHttp.call("tools.invoke", { name: "echo" })).ok).toBe(true);
});

/** A plugin on disk, whose code can reach the test's `probe`. */
const reloadable = async (probe: object) => {
  const key = `probe${Math.random()}`;
  globalThis[key] = probe;
  const source = (version: number) => `const probe = globalThis["${key}"];
    export default (api) => {
      api.registerGatewayMethod("version", () => ${version});
      api.registerGatewayMethod("slow", async ({ signal }) => (await probe.slow(signal), ${version}));
      api.registerService({ id: "service", start: () => probe.start?.(${version}) });
    };`;
  const folder = writePlugin(scratch(), "lab", { source: source(1) });
  const server = await gateway({
    config: { gateway: { drainTimeoutMs: 1000 }, plugins: { load: { paths: [folder] } } },
  });
  const client = await connect(server);
  const reload = () => {
    writeFiles(folder, { "index.js": source(2) });
    return client.call("plugins.reload", { plugins: [{ pluginId: "lab" }] });
  };
  return { ...client, server, reload };
};

/** Resolves with a call that is waiting for the next generation, once calls do. */
const callInHandover = async ({ call }) => {
  for (;;) {
    const version = call("version");
    await call("health");
    const first = await Promise.race([version, call("health").then(() => undefined)]);
    if (!first || first.payload === 2) return { version };
  }
};

it("ends a call in the generation where it began, and gives later ones to the next", async () => {
  const [began, finish] = [signal(), signal()];
  const client = await reloadable({ slow: () => began.resolve() ?? finish });
  const slow = client.call("slow");
  await began;
  const reloaded = client.reload();
  const { version } = await callInHandover(client);
  finish.resolve();
  expect([(await slow).payload, (await version).payload, (await reloaded).ok]).toEqual([1, 2, true]);
  expect((await client.event("plugins.changed")).payload).toEqual({ generation: 2, pluginIds: ["lab"] });
});

it("holds a call until the next generation's services have started", async () => {
  const [starting, started] = [signal(), signal()];
  const { call, reload } = await reloadable({ start: (version) => version === 2 && (starting.resolve() ?? started) });
  const reloaded = reload();
  await starting;
  const version = call("version");
  await call("health");
  expect(await Promise.race([version, call("health").then(() => "waiting")])).toBe("waiting");
  started.resolve();
  expect([(await version).payload, (await reloaded).ok]).toEqual([2, true]);
});

it("cuts a call that outlasts a reload's drain, with a coded error", async () => {
  const began = signal<AbortSignal>();
  const client = await reloadable({ slow: (given) => new Promise(() => began.resolve(given)) });
  const slow = client.call("slow");
  const given = await began;
  const reloaded = client.reload();
  await callInHandover(client);
  await client.server.pass(1000);
  expect((await slow).error).toMatchObject({ code: "UNAVAILABLE", details: { problem: { code: "plugin_unloaded" } } });
  expect([await aborted(given), (await reloaded).ok, (await client.call("version")).payload]).toEqual([true, true, 2]);
});
