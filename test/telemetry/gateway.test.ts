import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { PluginMethods } from "../../src/services/gateway/plugin-methods.js";
import { bearer, serve } from "../http/support.js";
import { hostOptions, inline } from "../support/host.js";
import { startCollector } from "./collector.js";

const told = (collector) => collector.spans().map(({ name, attributes }) => `${name}: ${attributes["chela.outcome"]}`);

it("a route goes by the path that was registered, and nothing of a request reaches a span", async () => {
  const handler = (request, response) => {
    const status = Number(request.headers.status);
    if (!status) throw new Error(`${request.url} ${JSON.stringify(request.headers)}`);
    response.writeHead(status).end();
  };
  const plugin = inline("p", (api) => api.registerHttpRoute({ path: "/in", match: "prefix", auth: "plugin", handler }));
  const collector = await startCollector();
  const { host, send } = await serve({ plugins: [plugin], config: collector.config() });
  for (const status of [200, 404, 502, 0]) await send("GET", "/in/x?token=private", { status, ...bearer("private") });
  await host.close();
  expect(told(collector)).toEqual(["route /in: ok", "route /in: ok", "route /in: error", "route /in: error"]);
  expect(host.logs).toMatchObject([{ message: expect.stringContaining("/in/x?token=***") }]);
  expect(collector.requests.map(({ body }) => body).join() + JSON.stringify(host.logs)).not.toContain("private");
});

it("a gateway method's outcome is its first answer's", async () => {
  const plugin = inline("p", (api) => api.registerGatewayMethod("p.ask", ({ params, respond }) => respond(params.ok)));
  const collector = await startCollector();
  const { options } = hostOptions({ plugins: [plugin], config: collector.config() });
  const ask = (ok: boolean) =>
    Effect.flatMap(PluginMethods, ({ find }: any) =>
      find("p.ask").start({ client: {}, request: { id: "1", method: "p.ask", params: { ok } } }),
    );
  await Effect.runPromise(Effect.provide(Effect.forEach([true, false], ask), nodeHost(options)) as any);
  expect(told(collector)).toEqual(["method p.ask: ok", "method p.ask: error"]);
});
