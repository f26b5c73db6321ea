import { AsyncResource } from "node:async_hooks";
import { describe, expect, it, vi } from "vitest";
import {
  registerPluginHttpRoute,
  registerWebhookTargetWithPluginRoute,
  resolveWebhookTargetWithAuthOrRejectSync,
  withResolvedWebhookRequestPipeline,
} from "../../src/adapters/plugin-sdk/webhook-ingress.js";
import { runDetachedWebhookWork } from "../../src/adapters/plugin-sdk/webhook-request-guards.js";
import { Activity } from "../../src/services/host/activity.js";
import { inline } from "../support/host.js";
import { route, serve, serveOnTestClock, signal, withRoutes } from "./support.js";

/** `asPlugin` runs a function as the plugin `chat` would, from a timer of its own. */
const start = async (...others: object[]) => {
  let asPlugin: any;
  const chat = inline("chat", () => {
    asPlugin = AsyncResource.bind((run: () => unknown) => run());
  });
  const served = await serve({ plugins: [...others, chat] });
  const add = (path: string, members = {}) => asPlugin(() => registerPluginHttpRoute(route(path, members)));
  return { ...served, asPlugin, add };
};

describe("registerPluginHttpRoute", () => {
  it("serves a route until it is unregistered", async () => {
    const { add, get } = await start();
    const remove = add("hook");
    expect(await get("/hook")).toBe("200 hook");
    remove();
    expect(await get("/hook")).toBe("404 Not Found");
  });

  it("replaces its own route only when asked, and the earlier holder cannot then remove it", async () => {
    const { add, get } = await start();
    const removeFirst = add("/hook", { name: "first" });
    add("/hook", { name: "second" });
    add("/hook", { name: "third", replaceExisting: true, source: "another" });
    expect(await get("/hook")).toBe("200 first");
    add("/Hook/", { name: "fourth", replaceExisting: true });
    removeFirst();
    expect(await get("/hook")).toBe("200 fourth");
  });

  it("keeps a shared route until its last holder lets go", async () => {
    const { add, get } = await start();
    const shared = { pluginId: "chat", source: "accounts", reuseExistingSameOwner: true, throwOnFailure: true };
    const statuses: string[] = [];
    for (const remove of [add("/hook", shared), add("/hook", shared)]) {
      remove();
      statuses.push(await get("/hook"));
    }
    expect(statuses).toEqual(["200 /hook", "404 Not Found"]);
  });

  it.each([
    ["another plugin's path", "/taken", { replaceExisting: true, pluginId: "web" }, 'the plugin "web" has that path'],
    ["an open route under a guarded one", "/admin/open", {}, "overlaps /admin"],
    ["a route with no handler", "/new", { handler: undefined }, "handler"],
  ])("refuses %s, to the log or by throwing", async (_name, path, members, words) => {
    const web = withRoutes("web", route("/taken"), route("/admin", { match: "prefix", auth: "gateway" }));
    const { add, get, host } = await start(web);
    const log = vi.fn();
    add(path, { ...members, name: "intruder", log });
    expect(log).toHaveBeenCalledExactlyOnceWith(expect.stringContaining(words));
    expect(() => add(path, { ...members, throwOnFailure: true })).toThrow(words);
    expect(await get(path)).not.toContain("intruder");
    expect(await host.diagnostics()).toMatchObject([{ pluginId: "chat", code: "route_refused" }]);
  });

  it("refuses a route from a plugin that has been unloaded", async () => {
    const { add, host } = await start();
    await host.close();
    expect(() => add("/hook", { throwOnFailure: true })).toThrow("has ended");
  });
});

it("lets accounts share a webhook path, which is served for as long as one of them is there", async () => {
  const { asPlugin, get } = await start();
  const targetsByPath = new Map<string, { path: string; token: string }[]>();
  const handler = (req, res) =>
    withResolvedWebhookRequestPipeline({
      req,
      res,
      targetsByPath,
      handle: ({ targets }) => {
        const isMatch = ({ token }) => token === req.headers.token;
        const target = resolveWebhookTargetWithAuthOrRejectSync({ targets, res, isMatch });
        if (target) res.end(target.token);
      },
    });
  const join = (path: string, token: string) =>
    asPlugin(() =>
      registerWebhookTargetWithPluginRoute({
        targetsByPath,
        target: { path, token },
        route: { auth: "plugin", handler },
      }),
    );
  const ask = (...tokens: string[]) => Promise.all(tokens.map((token) => get("/HOOK", { token })));

  const [a, ...twins] = [join("/hook", "a"), join("Hook/", "b"), join("/hook", "b")];
  expect(await ask("a", "b", "c")).toEqual(["200 a", "401 ambiguous webhook target", "401 unauthorized"]);
  for (const twin of twins) twin.unregister();
  expect(await ask("a", "b")).toEqual(["200 a", "401 unauthorized"]);
  a.unregister();
  expect(await ask("a")).toEqual(["404 Not Found"]);
});

describe("runDetachedWebhookWork", () => {
  const acknowledging = (handle: (response) => void) =>
    serveOnTestClock({
      plugins: [withRoutes("web", route("/hook", { handler: (_request, response) => handle(response) }))],
    });

  it("starts after the handler has answered, gives the work's result, and keeps a closing host waiting", async () => {
    const work = signal();
    const steps: string[] = [];
    let result: Promise<unknown> | undefined;
    const { get, stop, run } = await acknowledging((response) => {
      result = runDetachedWebhookWork(() => {
        steps.push(response.writableEnded ? "began after the answer" : "began at once");
        return work.fired.finally(() => steps.push("ended"));
      });
      response.end("accepted");
    });
    expect(await get("/hook")).toBe("200 accepted");
    expect((await run(Activity)).census().detached).toBe(1);
    const closed = stop().then(() => steps.push("closed"));
    await vi.waitFor(async () => expect(await get("/hook")).toMatch(/^503/));
    work.fire("done");
    await closed;
    expect([await result, steps]).toEqual(["done", ["began after the answer", "ended", "closed"]]);
  });

  it("passes the work's failure to its caller, and is no longer counted", async () => {
    const { get, run } = await acknowledging((response) =>
      runDetachedWebhookWork(() => Promise.reject(new Error("failed"))).catch(({ message }) => response.end(message)),
    );
    expect(await get("/hook")).toBe("200 failed");
    expect((await run(Activity)).census().detached).toBe(0);
  });
});
