import { hostname } from "node:os";
import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { FOR_RESTART } from "../../src/domain/gateway/stop.js";
import { deferred, never, throws } from "../hooks/support.js";
import { inline, startHost } from "../support/host.js";
import { journal, liveHost } from "./support.js";

const attentive = (note) =>
  inline("p", (api) => {
    api.registerService({ id: "s", start: () => note("start"), stop: () => note("stop") });
    api.on("gateway_start", ({ port }) => note(`gateway_start ${port}`));
    api.on("gateway_stop", ({ reason }) => note(`gateway_stop: ${reason}`));
    api.registerGatewayDiscoveryService({
      id: "d",
      advertise: () => note("advertise") ?? { stop: () => note("withdraw") },
    });
    api.registerHook("gateway", ({ action }) => note(action), { name: "all" });
  });

it.scoped("tells a plugin of the gateway's whole life, in order", () =>
  Effect.gen(function* () {
    const { note, take, until } = journal();
    const host = yield* liveHost([attentive(note)]);
    yield* host.lifecycle.started;
    expect(take()).toEqual(["start"]);
    yield* host.serve();
    yield* host.serve({ port: 1 });
    yield* until("startup");
    expect(take()).toEqual(["gateway_start 4321", "advertise", "startup"]);
    yield* host.reload("p");
    expect(take()).toEqual([
      "withdraw",
      "gateway_stop: plugin reloading",
      "stop",
      "start",
      "gateway_start 4321",
      "advertise",
    ]);
    yield* host.close(FOR_RESTART);
    expect(take()).toEqual(["shutdown", "pre-restart", "withdraw", "gateway_stop: gateway restarting", "stop"]);
  }),
);

it("tells it of no gateway in a host that never listens", async () => {
  const { note, entries } = journal();
  await (await startHost({ plugins: [attentive(note)] })).close();
  expect(entries).toEqual(["start", "stop"]);
});

it("gives gateway_start the real port and its context, with a signal that ends with the gateway", async () => {
  let heard;
  const register = (api) => api.on("gateway_start", (event, context) => (heard = { event, ...context }));
  const host = await startHost({ config: { mine: 1 }, plugins: [inline("p", register)] });
  const { port } = await host.listen({ port: 0, token: "T" });
  expect(heard).toMatchObject({ event: { port }, port, config: { mine: 1 }, workspaceDir: expect.any(String) });
  expect(heard.abortSignal.aborted).toBe(false);
  await host.close();
  expect(heard.abortSignal.aborted).toBe(true);
});

it.scoped("is held up by no handler: a second for gateway_start, then 5 s for shutdown and for gateway_stop", () =>
  Effect.gen(function* () {
    const { note, until } = journal();
    const host = yield* liveHost([
      inline("p", (api) => {
        for (const name of ["gateway_start", "gateway_stop"]) api.on(name, () => note(name) ?? never());
        api.registerHook("gateway:shutdown", () => note("shutdown") ?? never(), { name: "h" });
      }),
    ]);
    yield* host.lifecycle.started;
    const serving = yield* Effect.fork(host.serve());
    yield* until("gateway_start");
    yield* TestClock.adjust(1_000);
    yield* Fiber.join(serving);
    const closing = yield* Effect.fork(host.close());
    for (const step of ["shutdown", "gateway_stop"]) {
      yield* until(step);
      yield* TestClock.adjust(0);
      yield* TestClock.adjust(5_000);
    }
    yield* Fiber.join(closing);
    expect(host.said.entries).toEqual(["hook_timeout"]);
  }),
);

it.scoped("sends an internal event to family listeners first, each with its own plugin's config", () =>
  Effect.gen(function* () {
    const heard: any[] = [];
    const listening = (id, events, options = {}) =>
      inline(id, (api) =>
        api.registerHook(events, (event) => heard.push({ id, ...event }) && throws(), { name: id, ...options }),
      );
    const host = yield* liveHost(
      [
        listening("exact", ["gateway:shutdown"]),
        listening("off", "gateway", { register: false }),
        listening("family", "gateway"),
      ],
      { plugins: { entries: { exact: { config: { n: 1 } } } } },
    );
    yield* host.serve();
    yield* host.close();
    const context = { reason: "gateway stopping", restartExpectedMs: null };
    const event = { type: "gateway", action: "shutdown", timestamp: new Date(0), messages: [] };
    expect(heard.filter(({ action }) => action === "shutdown")).toMatchObject([
      { id: "family", ...event, context: { ...context, pluginConfig: {} } },
      { id: "exact", ...event, context: { ...context, pluginConfig: { n: 1 } } },
    ]);
  }),
);

it.scoped("sends no internal event, and advertises nothing, where the config turns that off", () =>
  Effect.gen(function* () {
    const { note, entries } = journal();
    const config = { hooks: { internal: { enabled: false } }, discovery: { mdns: { mode: "off" } } };
    const host = yield* liveHost([attentive(note)], config);
    yield* host.lifecycle.started;
    yield* host.serve();
    yield* host.close();
    expect(entries).toEqual(["start", "gateway_start 4321", "gateway_stop: gateway stopping", "stop"]);
  }),
);

it("lists an internal listener as inactive unless it hears an event that is sent", async () => {
  const register = (api) => {
    for (const name of ["gateway", "gateway:startup", "gateway:strat", "message:sent", "gateway_start"]) {
      api.registerHook(name, () => {}, { name });
    }
  };
  const host = await startHost({ plugins: [inline("p", register)] });
  expect((await host.diagnostics()).map(({ message }) => message)).toEqual([
    expect.stringMatching(/gateway:strat.*no event has this name/),
    expect.stringMatching(/gateway_start.*only api.on/),
  ]);
});

it.scoped("gives an advertiser no secret, and withdraws one that answers after the gateway has stopped", () =>
  Effect.gen(function* () {
    const { note, until } = journal();
    const late = deferred();
    let context;
    const advertise = (given) => {
      context = given;
      note("asked");
      return late.promise;
    };
    const host = yield* liveHost([inline("p", (api) => api.registerGatewayDiscoveryService({ id: "d", advertise }))]);
    yield* host.lifecycle.started;
    yield* Effect.fork(host.serve({ reachable: true, tls: { fingerprintSha256: "ab" } }));
    yield* until("asked");
    expect(context).toEqual({
      machineDisplayName: hostname(),
      gatewayPort: 4321,
      gatewayTlsEnabled: true,
      gatewayTlsFingerprintSha256: "ab",
      gatewayDirectReachable: true,
      minimal: true,
    });
    yield* TestClock.adjust(5_000);
    expect(yield* host.codes).toEqual(["service_failed"]);
    yield* host.close();
    late.resolve({ stop: () => note("withdrawn") });
    yield* until("withdrawn");
  }),
);
