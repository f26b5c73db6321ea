import { expect, it } from "vitest";
import { inline, refusal } from "../support/host.js";
import { allowing, descriptor, fakeNode, fleet } from "./support.js";

const withPlugin = async (bundled = false) => {
  const got: any = {};
  const register = (api) => {
    got.nodes = api.runtime.nodes;
    api.registerNodeHostCommand({ command: "lab.echo", handle: () => "" });
    api.registerService({ id: "s", start: (context) => void Object.assign(got, { context }) });
  };
  const gw = await fleet({
    plugins: [inline("lab", register, {}, bundled)],
    config: allowing("lab.echo", "other.echo"),
  });
  const node = await gw.paired({ commands: ["lab.echo", "other.echo", "fs.listDir"] });
  return { gw, node, nodes: got.nodes, context: got.context, echo: { nodeId: node.nodeId, command: "lab.echo" } };
};

it("a plugin lists nodes, and calls one", async () => {
  const { gw, node, nodes, echo } = await withPlugin();
  await node.publish(descriptor());
  const away = await fakeNode(gw);
  await gw.admin.call("node.pair.remove", { nodeId: away.nodeId });
  await away.closed;
  expect((await nodes.list({ connected: true })).nodes).toMatchObject([
    { nodeId: node.nodeId, invocableCommands: expect.arrayContaining(["lab.echo"]), nodePluginTools: [descriptor()] },
  ]);
  expect((await Promise.all([nodes.invoke(echo), node.answer(7)]))[0]).toMatchObject({ ok: true, payload: 7 });
});

it("its failures are the errors that a client would get", async () => {
  const { nodes, echo } = await withPlugin();
  expect(await refusal(nodes.invoke({ ...echo, nodeId: "nobody" }))).toMatchObject({
    name: "GatewayClientRequestError",
    gatewayCode: "UNAVAILABLE",
    details: { problem: { code: "node_not_connected" } },
  });
  for (const params of [undefined, { ...echo, command: 1 }, { ...echo, timeoutMs: -1 }])
    expect((await refusal(nodes.invoke(params))).code).toBe("request_invalid");
  const cycle: any = {};
  cycle.self = cycle;
  expect((await refusal(nodes.invoke({ ...echo, params: cycle }))).details.problem.code).toBe("request_invalid");
});

it("its signal cancels the call on the node", async () => {
  const { node, nodes, echo } = await withPlugin();
  const stop = new AbortController();
  const call = refusal(nodes.invoke({ ...echo, signal: stop.signal }));
  const { id } = await node.asked();
  stop.abort("enough");
  expect([await call, (await node.event("node.invoke.cancel")).payload.invokeId]).toEqual(["enough", id]);
});

it("only a bundled plugin may choose its scopes", async () => {
  const asAdmin = { command: "fs.listDir", scopes: ["operator.admin"] };
  const installed = await withPlugin();
  expect((await refusal(installed.nodes.invoke({ ...installed.echo, ...asAdmin }))).gatewayCode).toBe("FORBIDDEN");
  const { node, nodes, echo } = await withPlugin(true);
  expect((await Promise.all([nodes.invoke({ ...echo, ...asAdmin }), node.answer()]))[0].ok).toBe(true);
});

it("a service calls only its plugin's own commands, and only until it stops", async () => {
  const { gw, node, context, echo } = await withPlugin();
  const problem = async (call) => (await refusal(call)).details.problem.code;
  expect((await Promise.all([context.invokeNode(echo), node.answer()]))[0].ok).toBe(true);
  expect(await problem(context.invokeNode({ ...echo, command: "other.echo" }))).toBe("node_command_refused");

  const underWay = problem(context.invokeNode(echo));
  await node.asked();
  await gw.admin.call("plugins.reload", { plugins: [{ pluginId: "lab" }] });
  await node.event("node.invoke.cancel");
  expect([await underWay, await problem(context.invokeNode(echo))]).toEqual(["node_cancelled", "node_cancelled"]);
});

it("a duplex call fails if the command never listens, or leaves out a chunk", async () => {
  const { node, nodes, echo } = await withPlugin();
  const [unary] = await Promise.all([refusal(nodes.openDuplex(echo)), node.answer()]);
  expect(unary.message).toBe("lab.echo ended without listening for frames.");

  const opening = nodes.openDuplex(echo);
  const { id: invokeId } = await node.asked();
  const progress = (seq, chunk) => node.call("node.invoke.progress", { invokeId, nodeId: node.nodeId, seq, chunk });
  await progress(0, '{"v":1,"kind":"ready"}');
  const channel = await opening;
  await progress(2, "");
  expect((await refusal(channel.closed)).details.problem.code).toBe("node_stream_invalid");
  expect((await node.event("node.invoke.cancel")).payload.invokeId).toBe(invokeId);
});
