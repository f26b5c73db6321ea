import { describe, expect, it } from "vitest";
import { bearer, clientOf, firstChunk, rawRequest, TOKEN } from "../http/support.js";
import { connect, gateway } from "../protocol/support.js";
import { inline, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { withTabs } from "./tab-plugins.js";

const serve = async (plugins: object[], config = {}) => {
  const host = await hostWith({ plugins, config });
  const { url, port } = await host.listen({ port: 0, token: TOKEN });
  const client = clientOf(url);
  const ask = (body: object, headers: object = bearer(TOKEN)) =>
    client.send("POST", "/_chela/grants", headers, JSON.stringify({ id: "main", scopes: ["operator.admin"], ...body }));
  /** The headers of a browser that holds the grant of a plugin's tab. */
  const grant = async (pluginId: string) => ({
    cookie: (await ask({ pluginId })).headers["set-cookie"][0].split(";")[0],
  });
  const status = async (path: string, headers = {}, method = "GET") =>
    (await client.send(method, path, headers)).status;
  return { host, port, ...client, ask, grant, status };
};

const tabbed = (id: string, route = {}, ...more: object[]) =>
  withTabs(id, [{ path: `/${id}/` }], { path: `/${id}`, ...route }, ...more);

describe("the list of tabs", () => {
  const plugins = [
    withTabs(
      "a",
      [
        { id: "locked", label: "Z", path: "/a/view?x=1", icon: "sun", group: "agent", description: "About" },
        { id: "open", label: "B", path: "/open" },
        { id: "last", label: "A", order: 1, requiredScopes: ["operator.write"] },
        { id: "panel", surface: "session", requiredScopes: ["operator.admin"] },
      ],
      { path: "/a" },
      { path: "/open", auth: "plugin" },
    ),
    withTabs("b", [
      { id: "theirs", path: "/a/view" },
      { id: "astray", label: "B", path: "/nowhere" },
    ]),
  ];

  it("is in the hello and in plugins.uiDescriptors, in order, for each connection's scopes", async () => {
    const server = await gateway({ plugins });
    const reader = await connect(server, { scopes: ["operator.read"] });
    const { controlUiTabs } = reader.hello.payload;
    expect(controlUiTabs).toEqual([
      { pluginId: "b", id: "astray", label: "B", path: "/nowhere" },
      { pluginId: "a", id: "open", label: "B", path: "/open" },
      {
        pluginId: "a",
        id: "locked",
        label: "Z",
        path: "/a/view?x=1",
        icon: "sun",
        group: "agent",
        description: "About",
        requiresGatewayAuth: true,
      },
    ]);
    const listed = (await reader.call("plugins.uiDescriptors")).payload;
    expect(listed.controlUiTabs).toEqual(controlUiTabs);
    expect(listed.descriptors.filter(({ requiredScopes }) => requiredScopes)).toEqual([]);

    const admin = await connect(server);
    expect(admin.hello.payload.controlUiTabs.at(-1).id).toBe("last");
    expect((await admin.call("plugins.uiDescriptors")).payload.descriptors).toHaveLength(6);
    expect(server.logs.filter((record) => JSON.stringify(record).includes("tab_hidden"))).toHaveLength(1);
  });

  it("has a diagnostic for a tab that is hidden or unserved, before any client has come", async () => {
    const host = await hostWith({ plugins: [...plugins, withTabs("c", [{ surface: "widget" }])] });
    expect((await host.diagnostics()).map(({ pluginId, code }) => `${pluginId} ${code}`).sort()).toEqual([
      "b tab_hidden",
      "b tab_unserved",
      "c registration_inactive",
    ]);
  });
});

describe("a grant", () => {
  it("is a cookie on the route's root, for a client with the secret and the tab's scopes", async () => {
    const { ask, send } = await serve([
      withTabs(
        "a",
        [
          { path: "/A/Tab%20s/view?x", requiredScopes: ["operator.write"] },
          { id: "open", path: "/open" },
          { id: "any", path: "/a/tab s" },
        ],
        { path: "/a/tab s" },
        { path: "/open", auth: "plugin" },
      ),
    ]);
    const { headers, json } = await ask({ pluginId: "a" });
    expect(json).toEqual({ ok: true, expiresInMs: 300_000, ticket: expect.any(String) });
    expect(headers["set-cookie"]).toEqual([
      expect.stringMatching(
        /^chela_tab_[\w-]+=[\w.-]+; Path=\/A\/Tab%20s; Max-Age=300; HttpOnly; Secure; SameSite=None; Partitioned$/,
      ),
    ]);
    const refused = await Promise.all([
      ask({ pluginId: "a" }, {}),
      ask({ pluginId: "a" }, { cookie: headers["set-cookie"][0] }),
      ...[{ scopes: ["operator.read"] }, { id: "any", scopes: [] }, { id: "open" }, { id: {} }, { pluginId: "b" }].map(
        (body) => ask({ pluginId: "a", ...body }),
      ),
    ]);
    expect(refused.map(({ status, headers }) => headers["set-cookie"] ?? status)).toEqual([
      401, 401, 404, 404, 404, 404, 404,
    ]);
    expect((await send("DELETE", "/_chela/grants", bearer(TOKEN))).headers["set-cookie"][0]).toContain(
      "=; Path=/A/Tab%20s; Max-Age=0",
    );
  });

  it("is set for a sandbox too, by a ticket that serves once, for half a minute", async () => {
    const { host, ask, send } = await serve([tabbed("a")]);
    const redeem = async (ticket: unknown) => {
      const { status, headers } = await send("POST", "/_chela/probe", {}, JSON.stringify({ ticket }));
      return headers["set-cookie"] ?? status;
    };
    const [first, second] = [await ask({ pluginId: "a" }), await ask({ pluginId: "a" })];
    expect(await redeem(first.json.ticket)).toEqual(first.headers["set-cookie"]);
    for (const ticket of [first.json.ticket, "made-up", {}, undefined]) expect(await redeem(ticket)).toBe(401);
    await host.clock.advance(30_000);
    expect(await redeem(second.json.ticket)).toBe(401);

    const many: string[] = [];
    while (many.length <= 256) many.push((await ask({ pluginId: "a" })).json.ticket);
    expect([await redeem(many[0]), await redeem(many[1])]).toEqual([401, [expect.any(String)]]);
  });

  it("reads its own plugin's route for five minutes, and does nothing else", async () => {
    const nested = withTabs("nested", [], { path: "/a/nested" });
    const { host, port, grant, get, status } = await serve([
      tabbed("a", { handleUpgrade: () => true }, { path: "/a/own" }, { path: "/apart" }),
      tabbed("b"),
      nested,
    ]);
    const held = await grant("a");
    for (const path of ["/a", "/a/x?y", "/a/own"]) expect(await get(path, held)).toBe("200 a");
    expect(await status("/a", held, "HEAD")).toBe(200);
    for (const method of ["POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
      expect(await status("/a", held, method)).toBe(401);
    for (const path of ["/b", "/apart", "/a/nested", "/a/../b", "/b/../a", "/a/%zz", "/b?chela-grant-probe"])
      expect(await status(path, held), path).toBe(401);
    expect(await status("/a", { ...held, "X-HTTP-Method-Override": "DELETE" })).toBe(401);
    expect(await status("/a?x&%5Fmethod=DELETE", held)).toBe(401);
    expect(await status("/a", await grant("b"))).toBe(401);
    expect(await status("/a", { ...held, origin: "https://elsewhere.example" })).toBe(401);
    expect(await status("/a", { ...held, ...bearer("wrong") })).toBe(401);
    const upgrade = rawRequest(
      port,
      "GET /a HTTP/1.1",
      "Connection: Upgrade",
      "Upgrade: websocket",
      `Cookie: ${held.cookie}`,
    );
    expect(await firstChunk(upgrade)).toContain("401");
    expect(await (await serve([tabbed("a")])).status("/a", held)).toBe(401);

    await host.clock.advance(299_999);
    expect(await status("/a", held)).toBe(200);
    await host.clock.advance(1);
    expect(await status("/a", held)).toBe(401);
  });

  it("holds what its handler asks of the gateway to operator.read, and no other request's", async () => {
    const plugin = inline("a", (api) => {
      const { gateway, nodes, subagent } = api.runtime;
      const calls = [
        () => subagent.run({}),
        () => subagent.deleteSession({}),
        () => nodes.invoke({}),
        () => nodes.openDuplex({}),
      ];
      const handler = async (_request, response) => {
        await new Promise(setImmediate);
        const failures = await Promise.all(calls.map((call) => refusal(call())));
        const scopes = await gateway.request("a.scopes", {}, { scopes: ["operator.admin"] });
        const refused = failures.filter(({ message }) => message.includes("needs operator.write"));
        response.end(`${refused.length} ${scopes} ${(await nodes.list()).nodes.length}`);
      };
      api.registerGatewayMethod("a.scopes", ({ client }) => client.connect.scopes, { scope: "operator.read" });
      api.registerHttpRoute({ path: "/a", auth: "gateway", handler });
      api.session.controls.registerControlUiDescriptor({ surface: "tab", id: "main", label: "A", path: "/a" });
    });
    const { grant, get } = await serve([{ ...plugin, bundled: true }]);
    const held = await grant("a");
    const callers = [held, bearer(TOKEN), held, { ...held, ...bearer(TOKEN) }];
    expect(await Promise.all(callers.map((headers) => get("/a", headers)))).toEqual([
      "200 4 operator.read 0",
      "200 0 operator.admin 0",
      "200 4 operator.read 0",
      "200 0 operator.admin 0",
    ]);
  });

  it("does not fall through to another plugin, nor open the host's routes from the root", async () => {
    const passing = { handler: () => false };
    const legacy = inline("legacy", (api) => api.registerHttpHandler((_request, response) => !!response.end("legacy")));
    const { grant, status } = await serve([
      withTabs("a", [{ path: "/a/view" }], { path: "/a", ...passing }),
      tabbed("c", passing),
      withTabs("b", [], { path: "/a", match: "exact" }),
      legacy,
    ]);
    expect([await status("/a", await grant("a")), await status("/c", await grant("c"))]).toEqual([401, 404]);

    const wide = await serve([tabbed("a", passing), withTabs("all", [{ path: "/view" }], { path: "/" })]);
    const [ofA, ofAll] = [await wide.grant("a"), await wide.grant("all")];
    expect([await wide.status("/a", ofA), await wide.status("/a", ofAll), await wide.status("/view", ofAll)]).toEqual([
      401, 401, 200,
    ]);
    for (const path of ["/rpc", "/tools/invoke", "/_chela/grants"])
      expect(await wide.status(path, ofAll, "POST")).toBe(401);
  });

  it("is void once its plugin, or the Control UI, is off", async () => {
    const { host, grant, status } = await serve([tabbed("a"), tabbed("b")]);
    const [ofA, ofB] = [await grant("a"), await grant("b")];
    await host.configure({ config: { plugins: { entries: { b: { enabled: false } } } } });
    expect([await status("/a", ofA), await status("/b", ofB)]).toEqual([200, 404]);
    await host.configure({ config: { gateway: { controlUi: { enabled: false } } } });
    expect(await status("/a", ofA)).toBe(401);
  });

  it("locks nobody out when it is bad, and reaches no handler and no log", async () => {
    const handler = ({ headers, rawHeaders, headersDistinct }, response) =>
      void response.end(JSON.stringify([headers.cookie, rawHeaders, headersDistinct]));
    const plugin = tabbed("a", { handler }, { path: "/open", auth: "plugin", handler });
    const { host, grant, get, status } = await serve([plugin], {
      gateway: { auth: { rateLimit: { maxAttempts: 1, exemptLoopback: false } } },
    });
    const { cookie } = await grant("a");
    expect(await status("/a", { cookie: `${cookie}x` })).toBe(401);
    expect(await status("/a", bearer(TOKEN))).toBe(200);
    for (const path of ["/a", "/open"]) {
      const told = await get(path, { cookie: `x=1; ${cookie}x; ${cookie}; y=2` });
      expect(told).toMatch(/^200 \["x=1; y=2"/);
      expect(told + JSON.stringify(host.logs)).not.toContain("chela_tab_");
    }
  });

  const OWN = "default-src 'self'";
  it.each<[string, (response) => unknown]>([
    ["setHeader", (response) => response.setHeader("Content-Security-Policy", OWN)],
    ["an object", (response) => response.writeHead(200, "Fine", { "Content-Security-Policy": OWN })],
    ["a list", (response) => response.writeHead(200, ["Content-Security-Policy", OWN])],
    ["an object after no message", (response) => response.writeHead(200, null, { "Content-Security-Policy": OWN })],
    ["writeHeader", (response) => response.writeHeader(200, { "Content-Security-Policy": OWN }) ?? response],
  ])("keeps its answer in a sandbox, beside a policy that the plugin sets by %s", async (_how, set: any) => {
    const { grant, send } = await serve([tabbed("a", { handler: (_request, response) => void set(response).end() })]);
    expect((await send("GET", "/a", await grant("a"))).headers).toMatchObject({
      "content-security-policy": `${OWN}, sandbox allow-scripts allow-forms; frame-ancestors 'self'`,
      "cache-control": "no-store",
    });
  });

  it("keeps its answer out of shared caches, though the plugin lets it be cached", async () => {
    const handler = (_request, response) => void response.setHeader("Cache-Control", "max-age=60").end();
    const { grant, send } = await serve([tabbed("a", { handler })]);
    expect((await send("GET", "/a", await grant("a"))).headers["cache-control"]).toBe("max-age=60, private");
  });
});
