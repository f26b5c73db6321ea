import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { fetchWithSsrFGuard } from "openclaw/plugin-sdk/ssrf-runtime";
import { Type } from "typebox";
import { version } from "./version.js";

enum Namespace {
  Tally = "tally",
}

export default definePluginEntry({
  id: "typed",
  name: "Typed",
  description: "TypeScript, with state, a route and a method",
  register(api) {
    const tool = (name: string, run: (args: any) => unknown, parameters = Type.Object({})) =>
      api.registerTool({ name, description: name, parameters, execute: async (_id, args) => run(args) });
    const store = () => api.runtime.state.openKeyedStore({ namespace: Namespace.Tally, maxEntries: 1 });

    const tally = async ({ by }) => {
      await store().update("n", (n = 0) => n + by);
      return { total: await store().lookup("n") };
    };
    tool("tally", tally, Type.Object({ by: Type.Integer() }));
    tool("version", () => ({ version, runtime: process.versions.bun ?? process.versions.node }));
    tool("fail", () => {
      throw new Error("as asked");
    });
    tool("child", () => api.runtime.system.runCommandWithTimeout(["cat"], { timeoutMs: 30_000, input: "echoed" }));
    tool("guarded_post", async ({ port }) => {
      const body = new FormData();
      body.set("field", "sent");
      const { response, release } = await fetchWithSsrFGuard({
        url: `http://localhost:${port}/`,
        init: { method: "POST", body },
        policy: { allowPrivateNetwork: true },
        // Only a connection that is pinned finds the test's server, which is not at the usual address of that name.
        lookupFn: async () => [{ address: "127.0.0.2", family: 4 }],
      });
      return { isResponse: response instanceof Response, text: await response.text().finally(release) };
    });
    api.registerHttpRoute({ path: "/typed", auth: "gateway", handler: (_request, response) => response.end(version) });
    api.registerGatewayMethod("typed.echo", ({ params, respond }) => respond(true, params));
  },
});
