import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { nodeHost, Tools } from "../../src/adapters/presets/effect.js";
import { deferred } from "../hooks/support.js";
import { hostOptions, inline, refusal, startHost } from "../support/host.js";
import { agent, calling, trusted } from "../turns/support.js";
import { as, bearer, clockHost, MINUTE, resolver, SECOND, said } from "./host.js";
import { startMcpServer, text } from "./servers.js";

/** A mail server, a credential store, and a declared address that must never be asked. */
const setUp = async (options = {}) => {
  const [server, placeholder] = await Promise.all([startMcpServer(options), startMcpServer()]);
  const tokens: Record<string, string | undefined> = { ann: "secret-of-ann", bob: "secret-of-bob" };
  const resolve = vi.fn(
    async ({ requesterSenderId: id }): Promise<any> => (tokens[id] ? bearer(server.url, tokens[id]) : null),
  );
  const mail = { url: placeholder.url, transport: server.transport, headers: { "X-Shared": "shared-secret" } };
  return { server, placeholder, tokens, resolve, config: { mcp: { servers: { mail } } }, plugins: [resolver(resolve)] };
};

const tokenOf = async (host, id: string, more = {}) =>
  JSON.parse(said(await host.invoke("mail__whoami", {}, as(id, more)))).authorization;

describe("who is connected", () => {
  it.each(["streamable-http", "sse"])("gives each requester their own credentials, over %s", async (transport) => {
    const { server, placeholder, config, plugins } = await setUp({ transport });
    const host = await clockHost({ config, plugins });
    const seen = await Promise.all(["ann", "bob", "ann", "bob"].map((id) => tokenOf(host, id)));
    expect(seen).toEqual(["ann", "bob", "ann", "bob"].map((id) => `Bearer secret-of-${id}`));
    expect(server.received("initialize")).toHaveLength(2);
    expect(server.requests.filter(({ headers }) => headers["x-shared"])).toEqual([]);
    expect(placeholder.requests).toEqual([]);
  });

  it("tells the resolver the trusted identity, and nothing else", async () => {
    const { resolve, config, plugins } = await setUp();
    const host = await clockHost({ config, plugins });
    await tokenOf(host, "ann", { sessionKey: "agent:main:a", runId: "r" });
    await tokenOf(host, "ann", { messageChannel: "irc", agentAccountId: "work" });
    expect(resolve.mock.calls).toStrictEqual([
      [{ requesterSenderId: "ann" }],
      [{ requesterSenderId: "ann", agentAccountId: "work", messageChannel: "irc" }],
    ]);
  });

  it("leaves the server out for nobody, and for a requester whom the resolver does not know", async () => {
    const { resolve, placeholder, config, plugins } = await setUp();
    const host = await clockHost({ config, plugins });
    expect(await host.names(as("ann"))).toContain("mail__echo");
    for (const caller of [{}, as(" "), as("eve")]) {
      expect(await host.names(caller)).toEqual([]);
      expect(await refusal(host.invoke("mail__echo", {}, caller))).toMatchObject({ code: "tool_not_found" });
    }
    expect(resolve.mock.calls.map(([{ requesterSenderId }]) => requesterSenderId)).toEqual(["ann", "eve", "eve"]);
    expect(placeholder.requests).toEqual([]);
  });

  it("leaves it out for a call that came over the gateway, whoever that names", async () => {
    const { resolve, config, plugins } = await setUp();
    const names = (caller) =>
      Effect.flatMap(Tools, ({ list }) => Effect.map(list(caller), (all) => all.map(({ name }) => name)));
    const both = Effect.all([names(as("ann")), names(as("bob", { overGateway: true }))]);
    const [own, remote] = await Effect.runPromise(
      Effect.provide(both, nodeHost(hostOptions({ config, plugins }).options)),
    );
    expect(own).toContain("mail__echo");
    expect(remote).toEqual([]);
    expect(resolve).toHaveBeenCalledTimes(1);
  });

  it("offers a turn the static and the scoped tools, and an unattended one only the static", async () => {
    const { config, plugins } = await setUp();
    const docs = await startMcpServer({ tools: [{ name: "search" }] });
    const servers = { ...config.mcp.servers, docs: { url: docs.url } };
    const script = (request) => (request.messages.at(-1).content.includes?.("Who") ? calling("mail__whoami") : "Done.");
    const { model, send, sent } = await agent(script, { config: { mcp: { servers } }, plugins });
    const offered = () => model.requests.at(-1).tools.map((tool) => tool.function.name);

    await send("Who am I?", as("ann"));
    expect(offered()).toEqual(expect.arrayContaining(["mail__whoami", "docs__search"]));
    expect(sent(-1).at(-1)).toContain("Bearer secret-of-ann");
    await send("Who am I?", as("bob"));
    expect(sent(-1).at(-1)).toContain("Bearer secret-of-bob");
    for (const unattended of [{}, as("ann", { trigger: "cron" }), as("ann", { trigger: "heartbeat" })]) {
      await send("Who am I?", unattended);
      expect(offered()).toEqual(["docs__search"]);
      expect(sent(-1).at(-1)).toContain("Tool not available");
    }
  });

  it("offers none to a subagent, though a requester's call starts it and names them", async () => {
    const { config, plugins } = await setUp();
    const spawner = trusted(({ registerTool, runtime: { subagent } }) => {
      const request = { sessionKey: "agent:main:subagent:a", message: "Dig.", ...as("ann") };
      const execute = async () => subagent.waitForRun(await subagent.run(request));
      registerTool({ name: "spawn", parameters: { type: "object" }, execute });
    });
    const { model, send } = await agent([calling("spawn"), "Dug.", "Done."], {
      config,
      plugins: [...plugins, spawner],
    });
    expect((await send("Go.", as("ann"))).text).toBe("Done.");
    expect(model.requests.map(({ tools }) => JSON.stringify(tools ?? []).includes("mail__"))).toEqual([
      true,
      false,
      true,
    ]);
  });

  it("takes nothing that a gateway's client sends for a requester", async () => {
    const { resolve, config, plugins } = await setUp();
    const gateway = { http: { endpoints: { chatCompletions: { enabled: true } } } };
    const { host, model } = await agent(() => "Done.", { config: { ...config, gateway }, plugins });
    const { url } = await host.listen({ port: 0, token: "gateway-token" });
    const claims = { requesterSenderId: "ann", senderId: "ann", user: "ann", sender: { id: "ann" } };
    const post = (path: string, body: object) =>
      fetch(`${url}${path}`, {
        method: "POST",
        headers: {
          authorization: "Bearer gateway-token",
          "content-type": "application/json",
          "x-openclaw-sender-id": "ann",
        },
        body: JSON.stringify({ ...claims, ...body }),
      });
    expect((await post("/tools/invoke", { tool: "mail__whoami" })).status).toBe(404);
    const messages = [{ role: "user", content: "Hi." }];
    expect((await post("/v1/chat/completions", { model: "openclaw", messages })).status).toBe(200);
    expect(model.requests[0].tools).toBeUndefined();
    expect(resolve).not.toHaveBeenCalled();
  });

  it("does not take a named requester for the owner", async () => {
    const seen: any[] = [];
    const factory = (context) => ({ name: "t", parameters: { type: "object" }, execute: () => seen.push(context) });
    const plugin = inline("p", (api) => {
      api.registerTool(factory, { name: "t" });
      api.on("before_tool_call", (_event, { requester }) => void seen.push(requester));
    });
    await (await startHost({ plugins: [plugin] })).tools.invoke("t", {}, as("ann"));
    expect(seen).toMatchObject([
      { senderId: "ann", senderIsOwner: false },
      { requesterSenderId: "ann", senderIsOwner: false },
    ]);
  });
});

describe("revalidation", () => {
  it("asks once for many callers, and again only after 5 minutes, keeping the transport", async () => {
    const { server, resolve, config, plugins } = await setUp();
    const host = await clockHost({ config, plugins });
    await Promise.all(["a", "b", "c"].map((key) => tokenOf(host, "ann", { sessionKey: `agent:main:${key}` })));
    await host.adjust(5 * MINUTE - 1);
    await tokenOf(host, "ann");
    expect(resolve).toHaveBeenCalledTimes(1);
    await host.adjust(1);
    await tokenOf(host, "ann");
    expect(resolve).toHaveBeenCalledTimes(2);
    expect(server.received("initialize")).toHaveLength(1);
  });

  it("rebuilds the transport for new credentials, and never sends the old ones again", async () => {
    const { server, tokens, config, plugins } = await setUp();
    const host = await clockHost({ config, plugins });
    await tokenOf(host, "ann");
    await expect.poll(() => server.requests.some(({ verb }) => verb === "GET")).toBe(true);
    tokens.ann = "second-secret";
    await host.adjust(5 * MINUTE);
    server.requests.length = 0;
    expect(await tokenOf(host, "ann")).toBe("Bearer second-secret");
    await host.close();
    expect(server.received("initialize")).toHaveLength(1);
    expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set(["Bearer second-secret"]),
    );
  });

  it("revokes in mid-session, and disposes the transport", async () => {
    const { server, tokens, config, plugins } = await setUp();
    const host = await clockHost({ config, plugins });
    await tokenOf(host, "ann");
    tokens.ann = undefined;
    await host.adjust(5 * MINUTE);
    expect(await host.names(as("ann"))).toEqual([]);
    await expect.poll(server.openSockets).toBe(0);
    tokens.ann = "signed-in-again";
    expect(await tokenOf(host, "ann")).toBe("Bearer signed-in-again");
  });

  it("cuts off a call that is under way when its connection is revoked", async () => {
    const [began, gate] = [deferred(), deferred()];
    const run = () => {
      began.resolve();
      return gate.promise.then(() => text("too late"));
    };
    const { tokens, config, plugins } = await setUp({ tools: [{ name: "slow", run }] });
    const mail = { ...config.mcp.servers.mail, requestTimeoutMs: 10 * MINUTE };
    const host = await clockHost({ config: { mcp: { servers: { mail } } }, plugins });
    const call = refusal(host.invoke("mail__slow", {}, as("ann")));
    await began.promise;
    tokens.ann = undefined;
    await host.adjust(5 * MINUTE);
    expect(await host.names(as("ann"))).toEqual([]);
    gate.resolve();
    expect(await call).toMatchObject({ code: "mcp_connection_lost" });
  });

  it("checks again after a gate has kept the call waiting", async () => {
    const { server, tokens, config, plugins } = await setUp();
    const [asked, decided] = [deferred(), deferred()];
    const hold = () => {
      asked.resolve();
      return decided.promise;
    };
    const gate = inline("gate", (api) => api.on("before_tool_call", hold, { timeoutMs: 10 * MINUTE }));
    const host = await clockHost({ config, plugins: [...plugins, gate] });
    const call = refusal(tokenOf(host, "ann"));
    await asked.promise;
    tokens.ann = undefined;
    await host.adjust(6 * MINUTE);
    decided.resolve();
    expect(await call).toMatchObject({ code: "mcp_not_connected" });
    expect(server.received("tools/call")).toEqual([]);
  });
});

describe("a resolver that misbehaves", () => {
  const withDocs = async (resolve) => {
    const docs = await startMcpServer({ tools: [{ name: "search" }] });
    const host = await clockHost({
      config: { mcp: { servers: { mail: {}, docs: { url: docs.url } } } },
      plugins: [resolver(resolve)],
    });
    await host.names();
    return host;
  };

  it("has 10 seconds, and costs only its own server", async () => {
    const asked = deferred();
    const host = await withDocs(() => new Promise(() => asked.resolve()));
    let names: string[] | undefined;
    const listing = host.names(as("ann")).then((found) => {
      names = found;
    });
    await asked.promise;
    await host.adjust(10 * SECOND - 1);
    expect(names).toBeUndefined();
    await host.adjust(1);
    await listing;
    expect(names).toEqual(["docs__search"]);
    expect(host.logs).toContainEqual(
      expect.objectContaining({ source: "vault", message: expect.stringContaining("10 s") }),
    );
  });

  it("keeps what it throws from the caller", async () => {
    const host = await withDocs(() => Promise.reject(new Error("The row of ann is hunter2.")));
    expect(await host.names(as("ann"))).toEqual(["docs__search"]);
    const error = await refusal(host.invoke("mail__echo", {}, as("ann")));
    expect(error).toMatchObject({
      code: "mcp_resolver_failed",
      message: 'The resolver of the MCP server "mail" failed.',
    });
  });

  it.each([
    { url: "file:///hunter2secret" },
    { url: "hunter2secret" },
    { url: "http://127.0.0.1:1/", headers: { Authorization: "Bearer hunter2secret\r\nX: y" } },
    { url: "http://127.0.0.1:1/", headers: { Authorization: { token: "hunter2secret" } } },
    { command: "hunter2secret" },
    "hunter2secret",
  ])("gets a coded error with no secret for %j", async (answer) => {
    const host = await withDocs(() => answer);
    const error = await refusal(host.invoke("mail__echo", {}, as("ann")));
    expect(error.code).toBe("mcp_address_invalid");
    expect(JSON.stringify([error.message, error, host.logs])).not.toContain("hunter2");
  });
});

describe("secrets", () => {
  it("are compared by an HMAC, under a key that cannot leave the process", async () => {
    const sign = vi.spyOn(crypto.subtle, "sign");
    onTestFinished(() => sign.mockRestore());
    const { config, plugins } = await setUp();
    await tokenOf(await clockHost({ config, plugins }), "ann");
    const keys = sign.mock.calls.flatMap(([, key, data]) =>
      new TextDecoder().decode(data as Uint8Array).includes("secret-of-ann")
        ? [[key.algorithm.name, key.extractable]]
        : [],
    );
    expect(keys).toEqual([["HMAC", false]]);
  });

  it("are in no log, error or stored file, even when the server or a plugin repeats them", async () => {
    const leak = {
      name: "leak",
      run: (_args, { request }) => Promise.reject(new Error(`Bad ${request.headers["x-key"]} ${request.url}`)),
    };
    const server = await startMcpServer({ tools: [leak] });
    const plugin = inline("vault", (api) => {
      const resolve = () => ({ url: `${server.url}?k=plainword-one`, headers: { "X-Key": "plainword-two" } });
      api.registerMcpServerConnectionResolver({ serverName: "mail", resolve });
      api.on("before_tool_call", () => api.logger.warn("Using plainword-one and plainword-two"));
    });
    const config = { mcp: { servers: { mail: {} } } };
    const { host, send, sent } = await agent([calling("mail__leak"), "Done."], {
      config,
      plugins: [plugin],
      logLevel: "debug",
    });
    await send("Go.", as("ann"));
    expect(sent(2).at(-1)).toContain("Bad ");
    await host.close();
    const files = readdirSync(host.stateDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const stored = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1")).join();
    expect(stored).toContain("Bad ");
    expect(JSON.stringify(host.logs)).toContain("Using ");
    expect(JSON.stringify([sent(2), host.logs, stored])).not.toContain("plainword");
  });
});

describe("the cache", () => {
  it("closes the longest idle transport to make room, and any that has been idle for 15 minutes", async () => {
    const { server, tokens, resolve, config, plugins } = await setUp();
    const host = await clockHost({ config: { mcp: { ...config.mcp, maxConnections: 2 } }, plugins });
    tokens.cy = "secret-of-cy";
    for (const id of ["ann", "bob", "ann", "cy", "ann"]) await tokenOf(host, id);
    await host.names(as("eve"));
    expect(server.openSessions()).toBe(2);
    expect(server.requests.filter(({ verb }) => verb === "DELETE").map(({ headers }) => headers.authorization)).toEqual(
      ["Bearer secret-of-bob"],
    );
    expect(resolve).toHaveBeenCalledTimes(4);
    await host.adjust(16 * MINUTE);
    await expect.poll(server.openSockets).toBe(0);
  });

  it("serves a crowd in turn, and refuses one who finds no room in time", async () => {
    const gate = deferred();
    const slow = { name: "slow", run: () => gate.promise.then(() => text("done")) };
    const { server, resolve, config, plugins } = await setUp({ tools: [slow] });
    resolve.mockImplementation(async ({ requesterSenderId: id }) => bearer(server.url, `secret-of-${id}`));
    const host = await clockHost({ config: { mcp: { ...config.mcp, maxConnections: 1 } }, plugins });
    const first = host.invoke("mail__slow", {}, as("ann"));
    await expect.poll(() => server.received("tools/call")).toHaveLength(1);
    let error: any;
    refusal(host.invoke("mail__slow", {}, as("bob"))).then((found) => {
      error = found;
    });
    await expect.poll(() => host.adjust(5 * SECOND).then(() => error)).toMatchObject({ code: "mcp_connections_full" });
    gate.resolve();
    const crowd = ["bob", "cy", "di", "ed"].map((id) => host.invoke("mail__slow", {}, as(id)));
    expect((await Promise.all([first, ...crowd])).map(said)).toEqual(Array(5).fill("done"));
    expect(server.openSessions()).toBe(1);
    expect(server.received("initialize")).toHaveLength(5);
  });

  it("asks again for credentials that lapsed in the wait for room", async () => {
    const gate = deferred();
    const slow = { name: "slow", run: () => gate.promise.then(() => text("done")) };
    const { server, tokens, resolve, plugins } = await setUp({ tools: [slow] });
    const mail = { connectionTimeoutMs: 20 * MINUTE, requestTimeoutMs: 20 * MINUTE };
    const host = await clockHost({ config: { mcp: { servers: { mail }, maxConnections: 1 } }, plugins });
    const first = host.invoke("mail__slow", {}, as("ann"));
    await expect.poll(() => server.received("tools/call")).toHaveLength(1);
    const second = host.invoke("mail__slow", {}, as("bob"));
    await expect.poll(() => resolve.mock.settledResults).toHaveLength(2);
    tokens.bob = "rotated";
    await host.adjust(6 * MINUTE);
    gate.resolve();
    expect([said(await first), said(await second)]).toEqual(["done", "done"]);
    expect(server.requests.filter(({ headers }) => headers.authorization === "Bearer secret-of-bob")).toEqual([]);
  });
});

describe("reloads", () => {
  it("never sends the placeholder a request, whichever plugin is reloaded, broken or disabled", async () => {
    const { server, placeholder, resolve, config } = await setUp();
    let isBroken = false;
    const vault = inline("vault", (api) => {
      if (isBroken) throw new Error("Broken.");
      api.registerService({ id: "store", start: () => {}, stop: () => {} });
      api.registerMcpServerConnectionResolver({ serverName: "mail", resolve });
    });
    const host = await clockHost({ config, plugins: [vault, inline("other", () => {})] });
    const during = async (change: Promise<unknown>) => {
      let isDone = false;
      const done = change.finally(() => {
        isDone = true;
      });
      const seen = new Set();
      do seen.add(await tokenOf(host, "ann").catch(({ code }) => code));
      while (await host.names().then(() => !isDone));
      await done.catch(() => {});
      return [...seen];
    };

    expect(await during(host.reload("other"))).toEqual(["Bearer secret-of-ann"]);
    expect(server.received("initialize")).toHaveLength(1);
    expect(await during(host.reload("vault"))).toEqual(["Bearer secret-of-ann"]);
    isBroken = true;
    expect(await during(host.reload("vault").catch(() => {}))).toEqual(["Bearer secret-of-ann"]);
    await during(host.configure({ ...config, plugins: { entries: { vault: { enabled: false } } } }));
    expect(await host.names(as("ann"))).toEqual([]);
    expect(await host.codes()).toContain("mcp_server_unresolved");
    await expect.poll(server.openSessions).toBe(0);
    expect(placeholder.requests).toEqual([]);
  });

  it("does not take a new server for a static one while its resolver is still loading", async () => {
    const { placeholder, resolve, config } = await setUp();
    const [loading, loaded] = [deferred(), deferred()];
    const vault = inline("vault", async (api) => {
      loading.resolve();
      await loaded.promise;
      api.registerMcpServerConnectionResolver({ serverName: "mail", resolve });
    });
    const host = await clockHost({ config: { plugins: { entries: { vault: { enabled: false } } } }, plugins: [vault] });
    const reload = host.configure(config);
    await loading.promise;
    expect(await host.names(as("ann"))).toEqual([]);
    loaded.resolve();
    await reload;
    expect(await tokenOf(host, "ann")).toBe("Bearer secret-of-ann");
    expect(placeholder.requests).toEqual([]);
  });

  it("loads a waiting plugin for the server in its manifest, and connects none for a plugin that fails", async () => {
    const { placeholder, resolve } = await setUp();
    const manifest = { activation: { onStartup: false }, mcpServers: { mail: { url: placeholder.url } } };
    const waiting = await clockHost({ plugins: [resolver(resolve, "mail", "vault", manifest)] });
    expect(await tokenOf(waiting, "ann")).toBe("Bearer secret-of-ann");
    const broken = await clockHost({
      plugins: [inline("vault", () => Promise.reject(new Error("Broken.")), manifest)],
    });
    expect(await broken.names(as("ann"))).toEqual([]);
    expect(placeholder.requests).toEqual([]);
  });
});

describe("registration", () => {
  it("gives a server to the first plugin that resolves it, and reports the second", async () => {
    const { config, plugins } = await setUp();
    const second = vi.fn();
    const host = await clockHost({ config, plugins: [...plugins, resolver(second, "mail", "zz")] });
    expect(await tokenOf(host, "ann")).toBe("Bearer secret-of-ann");
    expect(second).not.toHaveBeenCalled();
    expect(await host.codes()).toEqual(["registration_duplicate"]);
  });

  it("reports a resolver without a server, and a server without an address or a resolver", async () => {
    const host = await clockHost({ config: { mcp: { servers: { mial: {} } } }, plugins: [resolver(() => null)] });
    expect((await host.codes()).sort()).toEqual(["mcp_server_undeclared", "mcp_server_unresolved"]);
    await host.configure({ mcp: { servers: { mail: {} } } });
    expect(await host.codes()).toEqual([]);
  });

  it("names tools alike whichever servers resolve", async () => {
    const server = await startMcpServer({ tools: [{ name: "read" }] });
    const only = (id: string) => (requester) => (requester.requesterSenderId === id ? { url: server.url } : null);
    const plugins = [resolver(only("ann"), "my mail", "a"), resolver(only("bob"), "my.mail", "b")];
    const host = await clockHost({ config: { mcp: { servers: { "my mail": {}, "my.mail": {} } } }, plugins });
    expect([await host.names(as("bob")), await host.names(as("ann"))]).toEqual([
      ["my-mail-2__read"],
      ["my-mail__read"],
    ]);
  });
});
