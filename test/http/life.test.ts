import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as TestClock from "effect/TestClock";
import { describe, expect, it, vi } from "vitest";
import { START_WAIT_MS } from "../../src/adapters/http/listener.js";
import { Suspension } from "../../src/services/gateway/suspension.js";
import { Reloads } from "../../src/services/host/reloads.js";
import { inline, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { closeOf, firstChunk, rawRequest, route, serveOnTestClock, signal, withRoutes } from "./support.js";

const reload = (...ids: string[]) => Effect.flatMap(Reloads, ({ apply }) => apply(ids));

describe("the probes", () => {
  const probe = async ({ send }) => {
    const [health, ready, startup] = await Promise.all(
      ["/health", "/ready", "/startup"].map((path) => send("GET", path)),
    );
    return [health.status, ready.status, ready.json.failing, startup.status, startup.json.status];
  };
  const UP = [200, 200, [], 200, "started"];
  const DRAINING = [200, 503, ["gateway-draining"], 503, "draining"];

  it("say that the gateway is starting until its services have started, and no path is called absent", async () => {
    const started = signal();
    const slow = inline("slow", (api) => api.registerService({ id: "slow", start: () => started.fired }));
    const outwait = Effect.zipRight(Effect.yieldNow(), TestClock.sleeps()).pipe(
      Effect.repeat({ until: (ends) => [...ends].includes(START_WAIT_MS) }),
      Effect.zipRight(TestClock.adjust(START_WAIT_MS)),
    );
    const gateway = await serveOnTestClock({ plugins: [slow] }, outwait);
    expect(await probe(gateway)).toEqual([200, 503, ["startup-sidecars"], 503, "starting"]);
    expect(await gateway.send("GET", "/hook")).toMatchObject({ status: 503, headers: { "retry-after": "1" } });
    started.fire();
    await vi.waitFor(async () => expect(await probe(gateway)).toEqual(UP));
    expect(await gateway.get("/hook")).toBe("404 Not Found");
  });

  it("follow a suspension, and then the way down", async () => {
    const began = signal();
    const plugins = [withRoutes("web", route("/slow", { handler: (_request, response) => began.fire(response) }))];
    const gateway = await serveOnTestClock({ plugins });
    const { prepare, resume } = await gateway.run(Suspension);
    const { suspensionId } = await gateway.run(prepare({ requestId: "backup" }));
    expect(await probe(gateway)).toEqual(DRAINING);
    await gateway.run(resume(suspensionId));
    expect(await probe(gateway)).toEqual(UP);

    const answer = gateway.get("/slow");
    const response = await began.fired;
    const stopped = gateway.stop();
    expect(await probe(gateway)).toEqual(DRAINING);
    response.end();
    await Promise.all([answer, stopped]);
  });
});

describe("during reloads", () => {
  /** Its service adds a route as it starts, and takes it out as it stops. Both take a while. */
  const chat = (version: number) => `
    import { registerPluginHttpRoute } from "openclaw/plugin-sdk/webhook-ingress";
    const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
    const handler = (_request, response) => void response.end("v${version}");
    export default (api) => {
      let remove;
      api.registerHttpRoute({ path: "/fixed", auth: "plugin", handler });
      api.registerService({
        id: "chat",
        start: async () => { await pause(); remove = registerPluginHttpRoute({ path: "/added", auth: "plugin", handler }); },
        stop: async () => { remove(); await pause(); },
      });
    };`;

  it("no request to any plugin's route is lost, until the route's owner is disabled", async () => {
    const home = scratch();
    const folder = writePlugin(home, "chat", { source: chat(0) });
    const configPath = join(home, "chela.json5");
    const configure = (enabled: boolean) =>
      writeFileSync(
        configPath,
        JSON.stringify({ plugins: { load: { paths: [folder] }, entries: { chat: { enabled } } } }),
      );
    configure(true);
    const { get, run } = await serveOnTestClock({
      config: configPath,
      plugins: [withRoutes("web", route("/other"))],
    });
    const paths = ["/other", "/fixed", "/added"];

    let reloading = true;
    const clients = paths.map(async (path) => {
      const statuses = new Set<string>();
      while (reloading) statuses.add((await get(path)).slice(0, 3));
      return [...statuses];
    });
    for (let version = 1; version <= 5; version++) {
      writeFileSync(join(folder, "index.js"), chat(version));
      await run(reload("chat"));
      expect([await get("/fixed"), await get("/added")]).toEqual([`200 v${version}`, `200 v${version}`]);
    }
    reloading = false;
    expect(await Promise.all(clients)).toEqual([["200"], ["200"], ["200"]]);

    configure(false);
    await run(reload());
    expect(await Promise.all(paths.map((path) => get(path)))).toEqual(["200 /other", "404 Not Found", "404 Not Found"]);
  });

  it("a request ends in the generation that it began in, and that generation's sockets are then closed", async () => {
    const began = signal();
    let loads = 0;
    const web = inline("web", (api) => {
      const handleUpgrade = (_request, socket) => void socket.write("HTTP/1.1 101 Switching Protocols\r\n\r\n");
      api.registerHttpRoute(route("/load", { name: String(++loads), handleUpgrade }));
      api.registerHttpRoute(route("/slow", { handler: (_request, response) => began.fire(response) }));
    });
    const { get, run, port } = await serveOnTestClock({ plugins: [web] });
    const socket = rawRequest(port, "GET /load HTTP/1.1", "Connection: Upgrade", "Upgrade: echo");
    await firstChunk(socket);
    const answer = get("/slow");
    const response = await began.fired;
    const reloaded = run(reload("web"));
    await vi.waitFor(async () => expect(await get("/load")).toBe("200 2"));
    response.end("from the first");
    expect(await answer).toBe("200 from the first");
    await Promise.all([reloaded, closeOf(socket)]);
  });
});
