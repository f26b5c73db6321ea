import { join } from "node:path";
import * as Context from "effect/Context";
import { describe, expect, it } from "vitest";
import { Reloads } from "../../src/services/host/reloads.js";
import { connect, signal } from "../protocol/support.js";
import { inline } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { allowing, codeOf, fleet } from "./support.js";

const handle = () => {
  throw new Error("A node's command ran in the gateway.");
};

describe("a call", () => {
  it("goes to the node, and its answer to the caller", async () => {
    const gw = await fleet({
      plugins: [inline("lab", (api) => api.registerNodeHostCommand({ command: "lab.echo", handle }))],
    });
    const node = await gw.paired();
    const more = { params: { a: 1 }, idempotencyKey: "k", sessionKey: "agent:main:x" };
    const [answer, request] = await Promise.all([gw.invoke(node, "lab.echo", more), node.answer({ b: 2 })]);
    const both = { nodeId: node.nodeId, command: "lab.echo" };
    expect(request).toMatchObject({ ...both, paramsJSON: '{"a":1}', timeoutMs: 30_000, idempotencyKey: "k" });
    expect(answer.payload).toEqual({ ok: true, ...both, payload: { b: 2 }, payloadJSON: '{"b":2}' });
  });

  it("takes its result only from the node that was asked, and only once", async () => {
    const gw = await fleet();
    const [node, other] = [await gw.paired(), await gw.paired()];
    const answer = gw.invoke(node);
    const request = await node.asked();
    const forged = { id: request.id, nodeId: node.nodeId, ok: true, payload: "forged" };
    expect(codeOf(await gw.admin.call("node.invoke.result", forged))).toBe("role_refused");
    expect(codeOf(await other.call("node.invoke.result", forged))).toBe("request_invalid");
    expect((await other.reply(request, "forged")).payload.ignored).toBe(true);
    expect((await node.reply(request, "real")).payload.ignored).toBe(false);
    expect((await node.reply(request, "again")).payload.ignored).toBe(true);
    expect((await answer).payload.payload).toBe("real");
  });

  it("tells the node's own failure", async () => {
    const gw = await fleet();
    const node = await gw.paired();
    const answer = gw.invoke(node);
    const error = { code: "NO_LENS", message: "It is capped." };
    await node.call("node.invoke.result", { id: (await node.asked()).id, nodeId: node.nodeId, ok: false, error });
    expect((await answer).error).toMatchObject({
      code: "UNAVAILABLE",
      message: 'lab.echo failed on the node "Box": It is capped.',
      details: { nodeError: error, problem: { code: "node_command_failed" } },
    });
  });

  it("is cancelled on the node when its time is up, or its caller goes", async () => {
    const gw = await fleet();
    const node = await gw.paired();
    const late = gw.invoke(node, "lab.echo", { timeoutMs: 5_000 });
    const first = await node.asked();
    await gw.pass(5_000);
    expect(codeOf(await late)).toBe("node_timeout");
    expect((await node.event("node.invoke.cancel")).payload.invokeId).toBe(first.id);

    gw.invoke(node).catch(() => {});
    const second = await node.asked();
    gw.admin.socket.close();
    expect((await node.event("node.invoke.cancel")).payload.invokeId).toBe(second.id);
  });

  it("fails clearly when the node drops, and so do later ones", async () => {
    const gw = await fleet();
    const node = await gw.paired();
    const answer = gw.invoke(node);
    await node.asked();
    node.socket.terminate();
    expect((await answer).error).toMatchObject({
      message: 'The node "Box" disconnected before it answered lab.echo.',
      details: { problem: { code: "node_disconnected" } },
    });
    expect(codeOf(await gw.invoke(node))).toBe("node_not_connected");
  });

  it("names a node that is away as operators know it", async () => {
    const gw = await fleet();
    const node = await gw.paired();
    const answer = gw.invoke(node);
    await node.asked();
    node.socket.terminate();
    await answer;
    expect((await gw.invoke(node)).error.message).toBe('The node "Box" is not connected.');
    for (const nodeId of ["nobody", "a\0b"]) expect(codeOf(await gw.invoke({ nodeId }))).toBe("node_not_connected");
  });

  it("is answered while the gateway drains", async () => {
    const gw = await fleet();
    const node = await gw.paired();
    const answer = gw.invoke(node);
    const request = await node.asked();
    const closing = gw.close();
    await node.reply(request, "done");
    expect((await answer).payload.payload).toBe("done");
    await closing;
    expect((await node.closed).code).toBe(1012);
  });

  it("is refused when the node has 256 under way, or its params would not fit a frame", async () => {
    const gw = await fleet();
    const node = await gw.paired();
    expect(codeOf(await gw.invoke(node, "lab.echo", { params: '"'.repeat(7_000_000) }))).toBe("node_limit");
    for (let count = 0; count < 256; count++) {
      gw.admin.send({
        type: "req",
        id: `c${count}`,
        method: "node.invoke",
        params: { nodeId: node.nodeId, command: "lab.echo" },
      });
      await node.asked();
    }
    expect(codeOf(await gw.invoke(node))).toBe("node_limit");
  });
});

describe("the gateway's rules", () => {
  const plugin = inline("lab", (api) => {
    const agentTool = (...defaultPlatforms) => ({ name: "t", description: "d", defaultPlatforms });
    api.registerNodeHostCommand({ command: "lab.linux", handle, agentTool: agentTool("linux") });
    api.registerNodeHostCommand({ command: "lab.mac", handle, agentTool: agentTool("macos") });
    api.registerNodeHostCommand({ command: "lab.risky", handle, agentTool: agentTool("linux"), dangerous: true });
    api.registerNodeInvokePolicy({ commands: ["lab.guarded"], defaultPlatforms: ["linux"], handle });
  });
  const commands = ["lab.echo", "lab.guarded", "lab.linux", "lab.mac", "lab.risky", "system.run"];

  it.each([
    [{}, "lab.guarded lab.linux"],
    [{ allowCommands: ["lab.echo", "system.run"] }, "lab.echo lab.guarded lab.linux"],
    [{ commands: { allow: ["lab.mac"], deny: ["lab.linux"] } }, "lab.guarded lab.mac"],
    [{ commands: { allow: ["lab.echo"] }, denyCommands: ["lab.echo", "lab.guarded"] }, "lab.linux"],
  ])("with %j leave %s", async (nodes, left) => {
    const gw = await fleet({ plugins: [plugin], config: { gateway: { nodes } } });
    const node = await gw.paired({ commands });
    const view = await gw.describe(node);
    expect(view.commands.join(" ")).toBe(left);
    for (const { command } of [...view.withheldCommands, { command: "lab.undeclared" }])
      expect(codeOf(await gw.invoke(node, command))).toBe("node_command_refused");
    await node.sync();
    expect(node.frames.map(({ event }) => event)).toEqual(["node.pair.resolved"]);
  });

  it("follow a reload, with no new connection", async () => {
    const folder = writeFiles(scratch(), { "chela.json5": allowing("lab.echo") });
    const gw = await fleet({ config: join(folder, "chela.json5") });
    const node = await gw.paired();
    writeFiles(folder, { "chela.json5": allowing() });
    await gw.run((Context.get(gw.services, Reloads as any) as any).apply());
    expect(codeOf(await gw.invoke(node))).toBe("node_command_refused");
  });

  it("refuse a dangerous command that is allowed but has no policy", async () => {
    const gw = await fleet({ plugins: [plugin], config: allowing("lab.risky") });
    expect((await gw.invoke(await gw.paired({ commands }), "lab.risky")).error.details.code).toBe(
      "PLUGIN_POLICY_MISSING",
    );
  });
});

describe("a policy", () => {
  const guarded = async (policy, manifest = {}) => {
    const register = (api) => api.registerNodeInvokePolicy({ commands: ["lab.echo"], dangerous: true, ...policy });
    const config = { ...allowing("lab.echo"), plugins: { entries: { lab: { config: { level: 3 } } } } };
    const plugins = [inline("lab", register, { configSchema: { type: "object" }, ...manifest })];
    const gw = await fleet({ plugins, config });
    return { gw, node: await gw.paired() };
  };

  it("sees the call, and may change its params and its answer", async () => {
    const seen = signal();
    const { gw, node } = await guarded({
      classifyRisk: ({ params }) => ({ level: "high", family: params.kind }),
      handle: async (context) => {
        seen.resolve(context);
        return { ...(await context.invokeNode({ params: { safe: true } })), payload: "cleaned" };
      },
    });
    const [answer, request] = await Promise.all([
      gw.invoke(node, "lab.echo", { params: { kind: "k" } }),
      node.answer("raw"),
    ]);
    expect(await seen).toMatchObject({
      ...{ nodeId: node.nodeId, command: "lab.echo", params: { kind: "k" }, pluginConfig: { level: 3 } },
      ...{ node: { platform: "linux", commands: ["lab.echo"] }, client: { scopes: ["operator.admin"] } },
      risk: { level: "high", family: "k" },
    });
    expect(request.paramsJSON).toBe('{"safe":true}');
    expect(answer.payload).toMatchObject({ payload: "cleaned", payloadJSON: '"cleaned"' });
    expect(await (await seen).invokeNode()).toMatchObject({ ok: false, message: "The call has ended." });
  });

  it("refuses in its own words, even from a plugin that was waiting to load", async () => {
    const verdict = { ok: false, code: "NOPE", message: "Not today.", details: { x: 1 } };
    const { gw, node } = await guarded(
      { dangerous: false, handle: () => verdict },
      { activation: { onStartup: false } },
    );
    expect((await gw.invoke(node)).error).toMatchObject({
      code: "INVALID_REQUEST",
      message: "Not today.",
      details: { code: "NOPE", x: 1, problem: { code: "node_policy_refused" } },
    });
  });

  it.each([
    ["throws", { handle: () => Promise.reject(new Error("private")) }],
    ["gives nothing", { handle: () => undefined }],
    ["gives an ok that is no boolean", { handle: () => ({ ok: "yes" }) }],
    ["cannot classify", { classifyRisk: handle, handle: (context) => context.invokeNode() }],
  ])("that %s stops the call", async (_what, policy) => {
    const { gw, node } = await guarded(policy);
    const answer = await gw.invoke(node);
    expect(codeOf(answer)).toBe("node_policy_failed");
    expect(JSON.stringify(answer)).not.toContain("private");
    expect(gw.logs.some(({ diagnostic }) => diagnostic?.code === "node_policy_failed")).toBe(true);
  });

  it("that hangs stops the call after 30 s", async () => {
    const began = signal();
    const { gw, node } = await guarded({ handle: () => new Promise(() => began.resolve()) });
    const answer = gw.invoke(node);
    await began;
    await gw.admin.call("health");
    await gw.pass(30_000);
    expect(codeOf(await answer)).toBe("node_policy_failed");
  });

  it("hands on a node's drop under its own code", async () => {
    const { gw, node } = await guarded({ handle: (context) => context.invokeNode() });
    const answer = gw.invoke(node);
    await node.asked();
    node.socket.terminate();
    expect(codeOf(await answer)).toBe("node_disconnected");
  });

  it("is asked only once a reload has handed over its plugin's services, which may call meanwhile", async () => {
    const [stopping, mayStop] = [signal(), signal()];
    let generation = 0;
    const register = (api) => {
      const mine = ++generation;
      api.registerNodeInvokePolicy({ commands: ["lab.echo"], handle: () => ({ ok: true, payload: mine }) });
      const stop = async () => {
        if (mine > 1) return;
        stopping.resolve();
        await mayStop;
      };
      const start = async () => mine > 1 && api.runtime.nodes.invoke({ nodeId: node.nodeId, command: "lab.echo" });
      api.registerService({ id: "rules", start, stop });
    };
    const gw = await fleet({ plugins: [inline("lab", register)] });
    const node = await gw.paired();
    const reloaded = gw.run((Context.get(gw.services, Reloads as any) as any).apply(["lab"]));
    await stopping;
    const answer = gw.invoke(node);
    await gw.describe(node);
    mayStop.resolve();
    await reloaded;
    expect((await answer).payload.payload).toBe(2);
  });

  const asking = {
    handle: async ({ approvals, invokeNode }) => {
      const { decision } = await approvals.request({ title: "Echo?", description: "It is loud." });
      return decision === "allow-once" ? invokeNode() : { ok: false, message: `decision: ${decision}` };
    },
  };

  it("asks an approver, and hears null when there is none", async () => {
    const { gw, node } = await guarded(asking);
    expect((await gw.invoke(node)).error.message).toBe("decision: null");
    const approver = await connect(gw, { caps: ["plugin-approvals"] });
    const decide = async (decision) => {
      const { id, request } = (await approver.event("plugin.approval.requested")).payload;
      expect(request).toMatchObject({ title: "Echo?", pluginId: "lab" });
      await approver.call("plugin.approval.resolve", { id, decision });
    };
    expect((await Promise.all([gw.invoke(node), decide("deny")]))[0].error.message).toBe("decision: deny");
    expect((await Promise.all([gw.invoke(node), decide("allow-once"), node.answer()]))[0].ok).toBe(true);
  });

  it("does not reach a node that was removed while an approver thought", async () => {
    const { gw, node } = await guarded(asking);
    const approver = await connect(gw, { caps: ["plugin-approvals"] });
    const answer = gw.invoke(node);
    const { id } = (await approver.event("plugin.approval.requested")).payload;
    await gw.admin.call("node.pair.remove", { nodeId: node.nodeId });
    await approver.call("plugin.approval.resolve", { id, decision: "allow-once" });
    expect(codeOf(await answer)).toBe("node_not_approved");
  });

  it("takes its question back when the caller goes", async () => {
    const { gw, node } = await guarded(asking);
    const approver = await connect(gw, { caps: ["plugin-approvals"] });
    gw.invoke(node).catch(() => {});
    await approver.event("plugin.approval.requested");
    gw.admin.socket.close();
    expect((await approver.event("plugin.approval.resolved")).payload.resolvedBy).toBeNull();
  });
});

it("hands on as text a result that nests too deep to be written again", async () => {
  const gw = await fleet();
  const node = await gw.paired();
  const answer = gw.invoke(node);
  const payloadJSON = "[".repeat(20_000) + "]".repeat(20_000);
  await node.call("node.invoke.result", { id: (await node.asked()).id, nodeId: node.nodeId, ok: true, payloadJSON });
  expect((await answer).payload.payload).toEqual({ payloadJSON });
});
