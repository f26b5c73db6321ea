import { expect, it } from "vitest";
import { connect, REQUEST_MS, until } from "./clients.js";
import { PIXEL } from "./servers.js";

const MIB = 1024 * 1024;
const names = ({ tools }) => tools.map(({ name }) => name);

/**
 * What the port promises on every transport. `serve({ pageSize })` starts a server with `echo`, `hang`, `hung` and the
 * tools of `contract-tools.mjs`, and gives its `endpoint`, `kill(client)` and `isIdle(client)`, which gives a check
 * that the server holds nothing for that client.
 */
export const mcpClientContract = (serve) => {
  const start = async (options = {}) => {
    const server = await serve(options);
    return { server, client: await connect(server.endpoint) };
  };
  const hanging = (client, started = 1) => until(async () => expect((await client.json("hung")).started).toBe(started));

  it("lists every page of tools, in order", async () => {
    const [whole, paged] = await Promise.all([start(), start({ pageSize: 2 })]);
    const listing = await paged.client.list();
    expect(listing).toEqual(await whole.client.list());
    expect(listing).toMatchObject({ resources: false, prompts: false });
    expect(names(listing)).toEqual(expect.arrayContaining(["echo", "hang", "reply", "large"]));
  });

  it("gives each of many calls at once its own reply", async () => {
    const { client } = await start();
    const texts = Array.from({ length: 50 }, (_, index) => `line\n${index} ☃`);
    expect(await Promise.all(texts.map((text) => client.say("echo", { text })))).toEqual(texts);
  });

  it("hands on images, structured results and error results as they are", async () => {
    const { client } = await start();
    const content = [{ type: "image", data: PIXEL, mimeType: "image/png" }];
    for (const result of [{ content }, { content, isError: true }, { content: [], structuredContent: { a: [1] } }])
      expect(await client.call("reply", { result })).toEqual(result);
    expect(await client.call("reply", { result: { structuredContent: {} } })).toMatchObject({ content: [] });
  });

  it("fails only the request that gets an error reply, and quotes little of it", async () => {
    const { client } = await start();
    const error = await client.call("refuse", { message: `No \u001b[31mway.\n${"x".repeat(5_000)}` });
    expect(error).toMatchObject({ _tag: "McpError", code: "mcp_request_failed", serverName: "test" });
    expect(error.message).toMatch(/-32602: No way\. x{100,500}…$/);
    expect(await client.say("echo", { text: "on" })).toBe("on");
    expect(client.heard.losses).toEqual([]);
  });

  it("reports progress before the reply", async () => {
    const { client } = await start();
    const steps = [];
    const working = client.call("work", {}, (step) => steps.push(step));
    await until(() => expect(steps).toEqual([{ progress: 1, total: 2, message: "half" }]));
    await client.call("finish");
    expect((await working).content[0].text).toBe("done");
  });

  it("hears that the tools changed, and leaves out only the malformed ones", async () => {
    const { client } = await start();
    await client.list();
    const tools = [
      { name: "good", description: null },
      { name: "" },
      { name: "listy", inputSchema: { type: "array" } },
      { name: "bare", inputSchema: null },
      { name: "good", description: "The second." },
      { name: "last", title: "Last", inputSchema: {}, _meta: { ui: {} } },
    ];
    await client.call("become", { tools });
    await until(() => expect(client.heard.changes).toBe(1));
    expect((await client.list()).tools).toEqual([
      { name: "good", inputSchema: { type: "object" } },
      { name: "last", title: "Last", inputSchema: { type: "object" }, _meta: { ui: {} } },
    ]);
    expect(client.heard.log).toEqual([expect.stringContaining("(no name), listy, bare, good")]);
  });

  it("cancels an interrupted request at the server", async () => {
    const { client } = await start();
    const interrupt = client.begin("hang");
    await hanging(client);
    await interrupt();
    await until(async () => expect(await client.json("hung")).toEqual({ started: 1, cancelled: 1 }));
    expect(client.heard.losses).toEqual([]);
  });

  it("times a request out on the clock, cancels it, and goes on", async () => {
    const { client } = await start();
    let error: unknown;
    const waiting = client.call("hang").then((outcome) => {
      error = outcome;
    });
    await hanging(client);
    await client.pass(REQUEST_MS - 1);
    expect([await client.json("hung"), error]).toEqual([{ started: 1, cancelled: 0 }, undefined]);
    await client.pass(1);
    await waiting;
    expect(error).toMatchObject({ code: "mcp_timeout" });
    await until(async () => expect(await client.json("hung")).toEqual({ started: 1, cancelled: 1 }));
  });

  it("has no timer that fires before the clock's", async () => {
    const client = await connect((await serve({})).endpoint, { connectionTimeoutMs: 1, requestTimeoutMs: 1 });
    expect(await client.say("large", { size: MIB })).toBe("é".repeat(MIB / 2));
  });

  it("fails calls at once when the server dies, and says so once", async () => {
    const { server, client } = await start();
    const waiting = [client.call("hang"), client.call("hang")];
    await hanging(client, 2);
    await server.kill(client);
    for (const error of [...(await Promise.all(waiting)), await client.call("echo"), await client.list()])
      expect(error).toMatchObject({ code: "mcp_connection_lost" });
    await client.close();
    expect(client.heard.losses).toMatchObject([{ code: "mcp_connection_lost", serverName: "test" }]);
  });

  it("still sends the caller's requests and cancellations while it may not act", async () => {
    const client = await connect((await serve({})).endpoint, { mayAct: () => false });
    const interrupt = client.begin("hang");
    await hanging(client);
    await interrupt();
    await until(async () => expect(await client.json("hung")).toEqual({ started: 1, cancelled: 1 }));
  });

  it("refuses a message past 32 MiB", async () => {
    const { client } = await start();
    const error = await client.call("large", { size: 33 * MIB });
    expect(error).toMatchObject({ code: "mcp_reply_invalid", message: expect.stringContaining("32 MiB") });
  });

  it("leaves the server nothing when its scope closes, which is no loss", async () => {
    const { server, client } = await start();
    const isIdle = await server.isIdle(client);
    const waiting = client.call("hang");
    await hanging(client);
    expect(isIdle()).toBe(false);
    await client.close();
    expect(await waiting).toMatchObject({ code: "mcp_connection_lost" });
    await until(() => expect(isIdle()).toBe(true));
    expect(client.heard.losses).toEqual([]);
  });
};
