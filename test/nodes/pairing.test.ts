import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { expect, it, vi } from "vitest";
import { Storage } from "../../src/services/ports/storage.js";
import { connect, lab, signal } from "../protocol/support.js";
import { scratch } from "../support/scratch.js";
import { allowing, codeOf, fakeNode, fleet } from "./support.js";

it("a new node connects, and has no command until it is approved", async () => {
  const gw = await fleet();
  const node = await fakeNode(gw, { caps: ["lab"] });
  expect(node.hello.payload.auth).toMatchObject({ role: "node", scopes: [] });
  const { payload: request } = await gw.admin.event("node.pair.requested");
  expect(request).toMatchObject({ nodeId: node.nodeId, displayName: "Box", commands: ["lab.echo"], caps: ["lab"] });
  expect(await gw.pending()).toEqual([request]);
  expect(await gw.describe(node)).toMatchObject({ connected: true, approvalState: "pending-approval", commands: [] });
  const early = await gw.invoke(node);
  expect(early.error.details.problem).toEqual({
    code: "node_not_approved",
    fix: expect.stringContaining(request.requestId),
  });

  await gw.approve(node);
  for (const side of [node, gw.admin])
    expect((await side.event("node.pair.resolved")).payload.decision).toBe("approved");
  expect(await gw.describe(node)).toMatchObject({ paired: true, commands: ["lab.echo"], caps: ["lab"] });
});

it("a key replaces no secret, and a name cannot hide text", async () => {
  const gw = await fleet();
  expect((await fakeNode(gw, { token: "wrong" })).hello.error.details.code).toBe("AUTH_TOKEN_MISMATCH");
  expect(codeOf((await fakeNode(gw, { commands: ["lab.echo\r\u001b[2K"] })).hello)).toBe("request_invalid");
  expect(await gw.pending()).toEqual([]);
  await fakeNode(gw, { displayName: "A\u001b[2K\nB" });
  expect(await gw.pending()).toMatchObject([{ displayName: "A B" }]);
});

it("a node calls no operator's method and hears no operator's event, whatever scopes it asks for", async () => {
  const gw = await fleet({
    plugins: [lab({ "lab.shout": ({ context }) => context.broadcast("plugin.lab.x", {}) ?? 1 })],
  });
  const node = await gw.paired({ scopes: ["operator.admin"], caps: ["plugin-approvals"] });
  await node.event("node.pair.resolved");
  for (const method of [
    "health",
    "node.list",
    "node.invoke",
    "node.pair.approve",
    "tools.invoke",
    "lab.shout",
    "connect",
  ])
    expect(codeOf(await node.call(method, {}))).toBe("role_refused");
  await gw.admin.call("lab.shout");
  await gw.paired();
  await gw.admin.call("gateway.suspend.prepare", { requestId: "r" });
  await node.sync();
  expect(node.frames).toEqual([]);
});

it("each method asks for its scope, and approving asks for what the commands would", async () => {
  const gw = await fleet();
  const { nodeId } = await fakeNode(gw, { commands: ["lab.echo", "fs.listDir"] });
  const [{ requestId }] = await gw.pending();
  const missing = async (scopes, method, params?) =>
    (await (await connect(gw, { scopes: scopes.map((name) => `operator.${name}`) })).call(method, params)).error
      ?.details.missingScope;
  expect(await missing(["write"], "node.pair.list")).toBe("operator.pairing");
  expect(await missing(["pairing"], "node.list")).toBe("operator.read");
  expect(await missing(["read"], "node.invoke", { nodeId, command: "lab.echo" })).toBe("operator.write");
  expect(await missing(["write"], "node.invoke", { nodeId, command: "fs.listDir" })).toBe("operator.admin");
  expect(await missing(["pairing", "write"], "node.pair.approve", { requestId })).toBe("operator.admin");
  expect(await gw.pending()).toHaveLength(1);
});

it("a node that declares more keeps what it had, and needs approval for the rest", async () => {
  const gw = await fleet({ config: allowing("lab.echo", "lab.more", "lab.most") });
  const first = await gw.paired();
  const second = await fakeNode(gw, { key: first.key, commands: ["lab.echo", "lab.more"] });
  expect((await first.closed).code).toBe(4000);
  expect(await gw.describe(second)).toMatchObject({ approvalState: "pending-reapproval", commands: ["lab.echo"] });
  expect(codeOf(await gw.invoke(second, "lab.more"))).toBe("node_not_approved");

  const [{ requestId }] = await gw.pending();
  const third = await fakeNode(gw, { key: first.key, commands: ["lab.echo", "lab.more", "lab.most"] });
  expect(codeOf(await gw.admin.call("node.pair.approve", { requestId }))).toBe("node_request_not_found");
  await gw.approve(third);
  expect(await gw.describe(third)).toMatchObject({ connected: true, commands: ["lab.echo", "lab.more", "lab.most"] });
});

it("a rejected node has nothing, and a removed one is disconnected and must ask again", async () => {
  const gw = await fleet();
  const stranger = await fakeNode(gw);
  await gw.admin.call("node.pair.reject", { requestId: (await gw.pending())[0].requestId });
  expect(await gw.describe(stranger)).toMatchObject({ approvalState: "unapproved", commands: [] });

  const node = await gw.paired();
  await gw.admin.call("node.rename", { nodeId: node.nodeId, displayName: "Attic" });
  expect((await gw.describe(node)).displayName).toBe("Attic");
  await gw.admin.call("node.pair.remove", { nodeId: node.nodeId });
  expect((await node.closed).code).toBe(4001);
  expect((await gw.describe(await fakeNode(gw, { key: node.key }))).approvalState).toBe("pending-approval");
  for (const method of ["node.describe", "node.pair.remove"])
    expect(codeOf(await gw.admin.call(method, { nodeId: "__proto__" }))).toBe("node_not_found");
});

it("pairings and requests outlive the gateway", async () => {
  const stateDir = join(scratch(), "state");
  const before = await fleet({ stateDir });
  const { key } = await before.paired();
  await fakeNode(before);
  const requests = await before.pending();
  await before.close();
  const after = await fleet({ stateDir });
  expect(await after.pending()).toEqual(requests);
  expect(await after.describe({ nodeId: key.deviceId })).toMatchObject({ paired: true, connected: false });
  expect(await after.describe(await fakeNode(after, { key }))).toMatchObject({
    commands: ["lab.echo"],
    connected: true,
  });
});

it("a call follows at once what another gateway on the store has decided", async () => {
  const stateDir = join(scratch(), "state");
  const [one, other] = [await fleet({ stateDir }), await fleet({ stateDir })];
  const node = await fakeNode(one);
  await other.approve(node);
  expect((await Promise.all([one.invoke(node), node.answer()]))[0].ok).toBe(true);
  await other.admin.call("node.pair.remove", { nodeId: node.nodeId });
  expect(codeOf(await one.invoke(node))).toBe("node_not_approved");
});

it("a slow read of the store does not undo an approval that overtook it", async () => {
  const gw = await fleet();
  const node = await fakeNode(gw);
  const storage: any = Context.get(gw.services, Storage as any);
  const [hasRead, mayEnd] = [signal(), signal()];
  const get = storage.get.bind(storage);
  const held = Effect.promise(() => {
    hasRead.resolve();
    return mayEnd;
  });
  vi.spyOn(storage, "get").mockImplementationOnce((...address) => Effect.zipLeft(get(...address), held));
  const call = gw.invoke(node);
  await hasRead;
  await gw.approve(node);
  mayEnd.resolve();
  node.answer().catch(() => {});
  expect((await call).ok).toBe(true);
});

it("turns strangers away once 256 wait, and still lets a paired node in", async () => {
  const gw = await fleet({ storage: "memory" });
  const { key, socket } = await gw.paired();
  socket.close();
  for (let count = 0; count < 256; count++) (await fakeNode(gw)).socket.close();
  expect(codeOf((await fakeNode(gw)).hello)).toBe("node_limit");
  expect((await fakeNode(gw, { key })).hello.ok).toBe(true);
  expect(await gw.pending()).toHaveLength(256);
});

it("passes a paired node's events on to operators, within a limit", async () => {
  const gw = await fleet();
  const node = await fakeNode(gw);
  const send = async (payload) => (await node.call("node.event", { event: "lab.rang", payload })).payload;
  expect(await send(1)).toMatchObject({ handled: false, reason: "not_paired" });
  await gw.approve(node);
  expect(await send("x".repeat(300_000))).toMatchObject({ handled: false, reason: "invalid_payload" });
  expect(await send(2)).toMatchObject({ handled: true });
  expect((await gw.admin.event("node.event")).payload).toEqual({ nodeId: node.nodeId, event: "lab.rang", payload: 2 });
});
