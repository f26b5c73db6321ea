import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { TICK_MS } from "../../src/adapters/gateway/limits.js";
import { Tools } from "../../src/services/plugins/tools.js";
import { bearer } from "../http/support.js";
import { signal, TOKEN } from "../protocol/support.js";
import { echoTool, inline } from "../support/host.js";
import { allowing, codeOf, descriptor, fakeNode, fleet } from "./support.js";

const withTools = async (options?: any) => {
  const gw = await fleet(options);
  const tools: any = Context.get(gw.services, Tools as any);
  const names = async () => ((await gw.run(tools.list())) as any).map(({ name }) => name).sort();
  const call = (name, args = {}, caller?): Promise<any> => gw.run(Effect.merge(tools.invoke(name, args, caller)));
  return { ...gw, names, call };
};

it("a node's tool is there only while the node is connected, approved and allowed its command", async () => {
  const gw = await withTools();
  const node = await fakeNode(gw, { commands: ["lab.echo", "lab.other"] });
  await node.publish(descriptor(), descriptor("lab_other", { command: "lab.other" }));
  expect([await gw.names(), (await gw.call("lab_echo")).code]).toEqual([[], "tool_not_found"]);
  await gw.approve(node);
  expect(await gw.names()).toEqual(["lab_echo"]);

  const call = gw.call("lab_echo");
  await node.asked();
  node.socket.terminate();
  expect(await call).toMatchObject({ _tag: "ToolFailed", code: "node_disconnected", toolName: "lab_echo" });
  expect([await gw.names(), (await gw.call("lab_echo")).code]).toEqual([[], "tool_not_found"]);
});

it("a client hears that the node has dropped, but not what a command threw", async () => {
  const gw = await withTools();
  const node = await gw.paired();
  await node.publish(descriptor());
  const callBothWays = async () => {
    const headers = { ...bearer(TOKEN), "content-type": "application/json" };
    const [onSocket, overHttp] = await Promise.all([
      gw.admin.call("tools.invoke", { name: "lab_echo" }),
      fetch(`${gw.url}/tools/invoke`, { method: "POST", headers, body: '{"tool":"lab_echo"}' }),
    ]);
    return [onSocket.payload.error.message, ((await overHttp.json()) as any).error.message];
  };
  const failing = callBothWays();
  for (const { id } of [await node.asked(), await node.asked()])
    await node.call("node.invoke.result", { id, nodeId: node.nodeId, ok: false, error: { message: "private" } });
  expect(await failing).toEqual(Array(2).fill("tool execution failed"));

  const dropping = callBothWays();
  await node.asked();
  await node.asked();
  node.socket.terminate();
  expect(await dropping).toEqual(Array(2).fill('The node "Box" disconnected before it answered lab.echo.'));
});

it("a node that stops answering pings loses its calls and its tools", async () => {
  const gw = await withTools();
  const node = await gw.paired();
  await node.publish(descriptor());
  const call = gw.invoke(node, "lab.echo", { timeoutMs: 0 });
  await node.asked();
  node.socket.pause();
  for (let ticks = 0; ticks < 2; ticks++) {
    await gw.pass(TICK_MS);
    await gw.admin.event("tick");
    await gw.admin.call("health");
  }
  expect([codeOf(await call), await gw.names()]).toEqual(["node_disconnected", []]);
});

it("its call passes validation, hooks and the invoke policy", async () => {
  const after = signal();
  const guard = inline("guard", (api) => {
    api.on("before_tool_call", ({ params }) => (params.n === 0 ? { block: true } : { params: { hooked: true } }));
    api.on("after_tool_call", (event) => event.result && after.resolve(event));
    api.registerNodeInvokePolicy({
      commands: ["lab.echo"],
      handle: ({ params, invokeNode }) => (params.n === 13 ? { ok: false, message: "Unlucky." } : invokeNode()),
    });
  });
  const gw = await withTools({ plugins: [guard] });
  const node = await gw.paired();
  await node.publish(descriptor("lab_echo", { parameters: { type: "object", required: ["n"] } }));
  expect((await gw.call("lab_echo", {})).code).toBe("tool_arguments_invalid");
  expect((await gw.call("lab_echo", { n: 0 })).code).toBe("tool_blocked");
  expect(await gw.call("lab_echo", { n: 13 })).toMatchObject({ code: "tool_blocked", message: "Unlucky." });

  const caller = { sessionKey: "agent:main:x", toolCallId: "c1" };
  const [result, request] = await Promise.all([gw.call("lab_echo", { n: 1 }, caller), node.answer({ n: 2 })]);
  expect(request).toMatchObject({
    paramsJSON: '{"n":1,"hooked":true}',
    sessionKey: "agent:main:x",
    idempotencyKey: "c1",
  });
  expect(result).toEqual({ content: [{ type: "text", text: '{\n  "n": 2\n}' }], details: { n: 2 } });
  expect(await after).toMatchObject({ toolName: "lab_echo", result });
});

it("two nodes' tools of one name are told apart, and a rule against the name holds for both", async () => {
  const gw = await withTools({ config: { ...allowing("lab.echo"), tools: { deny: ["lab_denied"] } } });
  const [attic, shed] = [await gw.paired({ displayName: "Attic" }), await gw.paired({ displayName: "My shed" })];
  for (const node of [attic, shed]) await node.publish(descriptor(), descriptor("lab_denied"));
  expect(await gw.names()).toEqual(["attic_lab_echo", "my_shed_lab_echo"]);
  expect((await gw.call("attic_lab_denied")).code).toBe("tool_not_found");
  expect((await Promise.all([gw.call("my_shed_lab_echo"), shed.answer({ at: "shed" })]))[0].details.at).toBe("shed");
});

it("a node cannot take the name of the gateway's own tool, and a bad schema spoils only its tool", async () => {
  const gw = await withTools({ plugins: [inline("own", (api) => api.registerTool(echoTool("mine")))] });
  await (await gw.paired()).publish(descriptor("mine"), descriptor("bad", { parameters: { type: 7 } }), descriptor());
  expect(await gw.names()).toEqual(["lab_echo", "mine"]);
  expect((await gw.call("mine")).content[0].text).toBe("mine");
});

it("pluginTools.enabled: false leaves the commands, and no tools", async () => {
  const nodes = { allowCommands: ["lab.echo"], pluginTools: { enabled: false } };
  const gw = await withTools({ config: { gateway: { nodes } } });
  const node = await gw.paired();
  expect((await node.publish(descriptor())).payload.tools).toEqual([]);
  expect([await gw.names(), (await gw.describe(node)).commands]).toEqual([[], ["lab.echo"]]);
});
