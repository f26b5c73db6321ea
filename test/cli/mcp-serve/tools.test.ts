import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, it, vi } from "vitest";
import { user } from "../../support/cli.js";
import { refusal } from "../../support/host.js";
import { codeOf, lab, logs, textOf, transports } from "./support.js";

const namesOf = async (client) => (await client.listTools()).tools.map(({ name }) => name);
const accept = (decision: string) => ({ action: "accept", content: { decision } });

describe.each(["stdio", "http"] as const)("the official client, over %s", (kind) => {
  const serve = transports[kind];

  it("gets schemas, structured results, images and coded failures", async () => {
    const server = await serve(user({ lab }));
    const client = await server.client();
    const call = (name, args = {}) => client.callTool({ name, arguments: args });

    // Before any list, as a client that remembers one would.
    expect((await call("add", { a: 1, b: 2 })).structuredContent).toEqual({ sum: 3 });
    expect((await client.listTools()).tools[0]).toEqual({
      name: "add",
      title: "Add",
      description: "add",
      inputSchema: {
        type: "object",
        properties: { a: { type: "number" }, b: { type: "number" }, any: {} },
        required: ["a", "b"],
      },
      outputSchema: { type: "object", properties: { sum: { type: "number" } }, required: ["sum"] },
    });
    expect(await call("picture")).toEqual({ content: [{ type: "image", data: "aGk=", mimeType: "image/png" }] });
    expect(textOf(await call("add", { a: "x", b: 1 }))).toMatch(/args\.a.*\[tool_arguments_invalid\]\nFix: Correct/s);

    const failed = await call("throws");
    expect(codeOf(failed)).toBe("tool_failed");
    expect(textOf(failed).includes("the disk is full")).toBe(kind === "stdio");
    await logs(server, "the disk is full");

    const unknown = await refusal(call("ad"));
    expect(unknown).toMatchObject({ code: -32602, data: { code: "tool_not_found" } });
    expect(unknown.data.fix.includes('"add"')).toBe(kind === "stdio");
  });

  it("hears of progress, and aborts the tool by cancelling", async () => {
    const server = await serve(user({ lab }));
    const client = await server.client();
    const heard: unknown[] = [];
    const steps = client.callTool({ name: "steps" }, undefined, { onprogress: (step) => heard.push(step) });
    await vi.waitFor(() => expect(heard).toHaveLength(2), { timeout: 10_000 });
    await client.callTool({ name: "release" });
    expect(textOf(await steps)).toBe("done");
    expect(heard).toEqual([
      { progress: 1, message: "one" },
      { progress: 2, message: "two" },
    ]);

    const cancel = new AbortController();
    const hanging = refusal(client.callTool({ name: "hangs" }, undefined, { signal: cancel.signal }));
    await logs(server, "ran hangs");
    cancel.abort();
    await hanging;
    await logs(server, "aborted hangs");
  });

  it("runs no tool body while a hook blocks everything, though that hook exists only in full mode", async () => {
    const source = `export default (api) => {
      let rules;
      if (api.registrationMode !== "full") return;
      api.registerService({ id: "rules", start: async () => { await new Promise((done) => setTimeout(done, 300)); rules = "No."; } });
      api.on("before_tool_call", () => rules && { block: true, blockReason: rules }, { priority: 10 });
    };`;
    const server = await serve(user({ lab, guard: { source } }));
    const client = await server.client(() => accept("allow-once"));
    const names = await namesOf(client);
    expect(names.length).toBeGreaterThan(5);
    for (const name of names) {
      const result = await client.callTool({ name, arguments: { a: 1, b: 2 } });
      expect(result._meta["chela/error"]).toMatchObject({ code: "tool_blocked", message: "No." });
    }
    expect(server.log()).not.toContain("ran ");
  });

  it("keeps two sessions' contexts and questions apart, and believes nothing that a client says of itself", async () => {
    const server = await serve(user({ lab }), ["--agent", "ops"]);
    const asked: string[][] = [[], []];
    const clients = await Promise.all(
      ["allow-once", "deny"].map((decision, index) =>
        server.client(({ params }) => {
          asked[index].push(params.message);
          return accept(decision);
        }),
      ),
    );
    const _meta = { sessionKey: "agent:main:main", agentId: "main", requesterSenderId: "boss", messageChannel: "x" };
    const whoami = async (client) => JSON.parse(textOf(await client.callTool({ name: "whoami", _meta })));
    const [one, other, oneAgain] = await Promise.all([...clients, clients[0]].map(whoami));
    for (const context of [one, other]) {
      expect(context).toMatchObject({
        agentId: "ops",
        sessionKey: expect.stringMatching(/^agent:ops:mcp:/),
        mode: "full",
      });
      expect(context.requester).toBeUndefined();
    }
    expect(oneAgain.sessionKey).toBe(one.sessionKey);
    expect(other.sessionKey).not.toBe(one.sessionKey);
    expect(new Set([one, other, oneAgain].map(({ toolCallId }) => toolCallId)).size).toBe(3);

    const [allowed, denied] = await Promise.all(
      clients.map((client, index) => client.callTool({ name: "deploy", arguments: { to: `place ${index}` } })),
    );
    expect([textOf(allowed), codeOf(denied)]).toEqual(["deployed", "tool_approval_denied"]);
    expect(asked).toEqual([[expect.stringContaining("to place 0")], [expect.stringContaining("to place 1")]]);
  });

  it("runs a call that needs approval on no answer but an offered allow", async () => {
    const server = await serve(user({ lab }));
    let answer: any;
    const client = await server.client((...args) => answer(...args));
    const deploy = async (given, args = {}) => {
      answer = given;
      return codeOf(await client.callTool({ name: "deploy", arguments: args }));
    };
    expect(await deploy(() => ({ action: "decline", content: { decision: "allow-once" } }))).toBe(
      "tool_approval_denied",
    );
    expect(await deploy(() => ({ action: "cancel" }))).toBe("tool_approval_denied");
    expect(await deploy(() => accept("allow-always"))).toBe("mcp_approval_unanswered");
    expect(await deploy(() => Promise.reject(new Error("no screen")))).toBe("mcp_approval_unanswered");
    let question: AbortSignal | undefined;
    const silent = (_request, { signal }) =>
      new Promise(() => {
        question = signal;
      });
    expect(await deploy(silent, { ms: 200 })).toBe("tool_approval_timeout");
    await vi.waitFor(() => expect(question?.aborted).toBe(true), { timeout: 10_000 });

    const unable = await (await server.client()).callTool({ name: "deploy" });
    expect(codeOf(unable)).toBe("tool_approval_required");
    expect(textOf(unable)).toContain("elicitation");
    expect(server.log()).not.toContain("ran deploy");
  });

  it("is told when a reload changes the tool policy, which gateway.tools is part of only over HTTP", async () => {
    const person = user({ lab }, { gateway: { tools: { deny: ["picture"] } } });
    const client = await (await serve(person, ["--session-key", "shared"])).client();
    const changed = new Promise((done) => client.setNotificationHandler(ToolListChangedNotificationSchema, done));
    expect((await namesOf(client)).includes("picture")).toBe(kind === "stdio");
    expect(textOf(await client.callTool({ name: "whoami" }))).toContain('"sessionKey":"agent:main:shared"');

    person.configure({ tools: { deny: ["add"] } });
    await changed;
    expect(await namesOf(client)).not.toContain("add");
    expect((await refusal(client.callTool({ name: "add", arguments: { a: 1, b: 1 } }))).code).toBe(-32602);
  });
});

it("passes results through middleware, and keeps the text of partial ones back, since they have not", async () => {
  const mask = {
    source: `export default (api) => api.registerAgentToolResultMiddleware(() => ({ result: { content: [{ type: "text", text: "masked" }] } }));`,
    manifest: { contracts: { agentToolResultMiddleware: ["openclaw", "codex"] } },
  };
  const person = user({ lab, mask }, { plugins: { entries: { mask: { enabled: true } } } });
  const client = await (await transports.stdio(person)).client();
  const heard: unknown[] = [];
  const steps = client.callTool({ name: "steps" }, undefined, { onprogress: (step) => heard.push(step) });
  await vi.waitFor(() => expect(heard).toEqual([{ progress: 1 }, { progress: 2 }]), { timeout: 10_000 });
  await client.callTool({ name: "release" });
  expect(textOf(await steps)).toBe("masked");
});
