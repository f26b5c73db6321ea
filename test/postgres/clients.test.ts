import * as Context from "effect/Context";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { signedIn } from "../../src/adapters/cli/client/session.js";
import { createClient } from "../../src/adapters/rpc/public.js";
import { REMOVED, REPLACED } from "../../src/domain/nodes/wire.js";
import { GatewayEvents } from "../../src/services/gateway/gateway-events.js";
import { Replicas } from "../../src/services/host/replicas.js";
import { McpConnections } from "../../src/services/mcp/mcp-connections.js";
import { Storage } from "../../src/services/ports/storage.js";
import { AgentEvents } from "../../src/services/turns/agent-events.js";
import { guarded, QUESTION } from "../approvals/support.js";
import { commands, never, textIn } from "../chat/support.js";
import { allowing, codeOf, descriptor, fakeNode } from "../nodes/support.js";
import { connect, gateway, signal, TOKEN } from "../protocol/support.js";
import { inline, refusal } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";
import { newDatabase, wireTo } from "./support.js";

const APPROVER = { caps: ["plugin-approvals"] };
const PATIENTLY = { timeout: 15_000 };

const shouting = () =>
  inline("shout", (api) =>
    api.registerGatewayMethod("shout", ({ params: { word, to }, context }) => {
      if (to) context.broadcastToConnIds("plugin.shout.word", word, new Set(to));
      else context.broadcast("plugin.shout.word", word);
      return true;
    }),
  );

/** Gateways on one database, each with its own wire to it, and a model that they share. */
const cluster = async (size: number, script: Script = () => "Fine.", { plugins = [], ...options }: any = {}) => {
  const [database, model] = await Promise.all([newDatabase(), scriptedModel(script)]);
  const join = async () => {
    const wire = await wireTo(database);
    const config = { ...model.config, ...allowing("lab.echo"), storage: { url: wire.url } };
    const gw = await gateway({ ...options, plugins: [shouting(), ...plugins], config });
    const get = (tag: any): any => Context.get(gw.services, tag);
    const rpcAt = async (url: string) => {
      const client = await createClient({ url, token: TOKEN });
      onTestFinished(() => client.close());
      return client;
    };
    /** Over HTTP, so it is nobody's audience. */
    const call: (method: string, params?: any) => Promise<any> = (await rpcAt(gw.url)).call;
    const stream = async () => {
      const events = (await rpcAt(gw.ws)).events()[Symbol.asyncIterator]();
      const next = async (): Promise<any> => (await events.next()).value;
      return { next, connId: (await next()).payload.connId };
    };
    /** Lets the gateway's time pass until the promise has settled. */
    const meanwhile = async <A>(promise: Promise<A>) => {
      const timer = setInterval(() => gw.pass(100), 50);
      return promise.finally(() => clearInterval(timer));
    };
    const send = (message: string, idempotencyKey: string, sessionKey = "main") =>
      call("chat.send", { sessionKey, message, idempotencyKey });
    return { ...gw, wire, get, call, send, stream, meanwhile, client: (params = {}) => connect(gw, params) };
  };
  const all: Awaited<ReturnType<typeof join>>[] = [];
  while (all.length < size) all.push(await join());
  await expect.poll(() => all.every(({ get }) => get(Replicas).others().length === size - 1)).toBe(true);
  return Object.assign(all, { model, join });
};

const endOf = async (client, runId: string) =>
  (await client.next(({ event, payload }) => event === "chat" && payload.runId === runId && payload.state !== "delta"))
    .payload;

const heard = ({ frames }) => frames.map(({ event, payload }) => ({ event, payload }));

describe("events", () => {
  it("a client hears the same on any replica and by either protocol, within its scopes and caps", async () => {
    const script = [{ text: "Let me see.", toolCalls: [{ name: "deploy", arguments: {} }] }, "Done."];
    const [a, b, c] = await cluster(3, script as any, { tools: guarded().tools });
    const kinds = [{ caps: ["tool-events"] }, { scopes: ["operator.read"] }];
    const [near, far] = await Promise.all([a, b].map((gw) => Promise.all(kinds.map(gw.client))));
    const [outsider, stream] = [await b.client({ scopes: ["operator.pairing"] }), await c.stream()];
    for (const client of [...near, ...far]) {
      await client.call("sessions.subscribe");
      await client.call("sessions.messages.subscribe", { key: "main" });
    }
    await a.send("Deploy it", "r1");
    for (const client of [...near, ...far]) expect(textIn(await endOf(client, "r1"))).toContain("Done.");
    expect(far.map(heard)).toEqual(near.map(heard));
    const names = (client) => new Set(heard(client).map(({ event, payload }) => payload.stream ?? event));
    const common = ["chat", "assistant", "lifecycle", "sessions.changed", "session.message"];
    expect(far.map(names)).toEqual([new Set([...common, "tool"]), new Set(common)]);
    const ofRun = heard(near[1]).filter(({ event }) => event === "chat" || event === "agent");
    for (const event of ofRun) expect(await stream.next()).toEqual(event);
    await outsider.call("health");
    expect(outsider.frames).toEqual([]);
  });

  it("a client that has been greeted misses nothing, hears what is for it alone, and not of other replicas' own state", async () => {
    const [a, b] = await cluster(2);
    for (let word = 0; word < 5; word++) {
      const client = await b.client();
      a.get(GatewayEvents).publish({ event: "plugin.shout.word", payload: word });
      expect((await client.next()).payload).toBe(word);
      client.socket.close();
      await expect.poll(() => a.get(GatewayEvents).hasAudience({})).toBe(false);
    }
    const [chosen, other] = [await b.stream(), await b.client()];
    await a.call("shout", { word: "psst", to: [chosen.connId] });
    await a.call("gateway.suspend.prepare", { requestId: "s" });
    await a.close();
    await expect.poll(() => b.get(Replicas).others()).toEqual([]);
    await b.call("shout", { word: "all" });
    expect([await chosen.next(), await chosen.next()].map(({ payload }) => payload)).toEqual(["psst", "all"]);
    expect((await other.next()).payload).toBe("all");
  });

  it("nothing is sent that nobody would hear, and an answer's text crosses once", async () => {
    const [a, b] = await cluster(2);
    const local = await a.client();
    await local.call("sessions.subscribe");
    await b.client({ scopes: ["operator.pairing"] });
    const send = vi.spyOn(a.get(Storage).link, "send");
    await a.send("Hi", "r1");
    await endOf(local, "r1");
    // That one is for replicas that wait for the turn, and not for clients.
    const topics = send.mock.calls.map(([text]) => JSON.parse(text as string).topic);
    expect(topics.filter((topic) => topic !== "turns.ended")).toEqual([]);

    const far = await b.client();
    const delta = "x".repeat(1000);
    for (let n = 1; n <= 20; n++) {
      a.get(AgentEvents).emit({ runId: "long", stream: "assistant", data: { text: delta.repeat(n), delta } });
      await a.pass(50);
      expect(textIn((await far.event("chat")).payload)).toBe(delta.repeat(n));
    }
    // The new text, as it is and in each event's delta.
    expect(send.mock.calls.join().length).toBeLessThan(4 * 20_000);
  });

  it("a run's end is heard once though two replicas tell it, and again if the id is run anew", async () => {
    const [a, b] = await cluster(2);
    const clients = [await a.client(), await b.client()];
    const phase = (phase) => ({ event: "agent", payload: { runId: "r1", stream: "lifecycle", data: { phase } } });
    const run = [phase("start"), phase("end"), { event: "chat", payload: { runId: "r1", stopReason: "stop" } }];
    for (const [gw, events] of [
      [a, run],
      [b, run.slice(1)],
      [a, run],
    ] as const) {
      for (const event of events) gw.get(GatewayEvents).publish(event);
      await gw.run(gw.get(GatewayEvents).inStep);
    }
    for (const client of clients) await client.call("health");
    expect(clients.map(heard)).toEqual(Array(2).fill([...run, ...run]));
  });

  it("an event that the link drops while it is up leaves a gap in a client's numbers", async () => {
    const [a, b] = await cluster(2);
    const client = await a.client();
    const shout = (payload: number) =>
      b.get(GatewayEvents).publish({ event: "plugin.shout.word", payload, scope: "operator.read" });
    const numbers = () => client.frames.filter(({ event }) => event === "plugin.shout.word").map(({ seq }) => seq);
    shout(1);
    vi.spyOn(b.get(Storage).link, "send").mockImplementationOnce(() => {});
    shout(2);
    shout(3);
    await expect.poll(numbers).toHaveLength(2);
    const [first, last] = numbers();
    expect(client.frames.filter(({ seq }) => seq > first && seq <= last)).toHaveLength(last - first - 1);
  });

  it("what lost messages have left wrong is mended within a minute", async () => {
    const [a, b] = await cluster(2);
    const hears = (connId: string) => a.get(GatewayEvents).hasAudience({ connIds: new Set([connId]) });
    const connIdOf = ({ hello }) => hello.payload.server.connId;
    const gone = await b.client();
    const send = vi.spyOn(b.get(Storage).link, "send").mockImplementation(() => {});
    gone.socket.close();
    const come = await b.client();
    send.mockRestore();
    expect([gone, come].map(connIdOf).map(hears)).toEqual([true, false]);
    await b.pass(60_000);
    await expect.poll(() => [gone, come].map(connIdOf).map(hears)).toEqual([false, true]);
  });

  it("a replica that joins knows who listens, and the clients of one that was cut off are told of the gap", async () => {
    const all = await cluster(1);
    const [a] = all;
    const [socket, stream] = [await a.client(), await a.stream()];
    const cli = await signedIn({ url: a.ws, secret: TOKEN } as any, undefined, { onEvent: () => {} });
    onTestFinished(() => cli.drop());
    const b = await all.join();
    await b.call("shout", { word: 1 });
    expect([(await socket.next()).seq, (await stream.next()).payload]).toEqual([1, 1]);
    a.wire.cut();
    await expect.poll(() => b.get(Replicas).others(), PATIENTLY).toEqual([]);
    await b.call("shout", { word: 2 });
    a.wire.mend();
    expect(await socket.next()).toMatchObject({ event: "tick", seq: 3 });
    expect((await refusal(stream.next())).code).toBe("events_missed");
    expect((await cli.ended).message).toContain("has left out some events");
    await b.call("shout", { word: 3 });
    expect(await socket.next()).toMatchObject({ payload: 3, seq: 4 });
  });
});

describe("runs", () => {
  it("a turn is seen, waited for and aborted from another replica, in each way", async () => {
    const all = await cluster(2, () => ({ text: "So", hold: never }));
    const [a, b] = all;
    const client = await b.client();
    const sessionKey = "work";
    const endMcp = vi.spyOn(a.get(McpConnections), "endSession");
    const ways: Record<string, () => Promise<unknown>> = {
      chat: async () => expect((await b.call("chat.abort", { sessionKey })).runIds).toEqual(["chat"]),
      id: async () => expect((await b.call("sessions.abort", { runId: "id" })).abortedRunId).toBe("id"),
      stop: async () => {
        await b.send("/stop", "command", sessionKey);
        expect(textIn(await endOf(client, "command"))).toBe("Stopped.");
      },
      reset: () => b.meanwhile(b.call("sessions.reset", { key: sessionKey })),
      delete: () => b.meanwhile(b.call("sessions.delete", { key: sessionKey })),
    };
    for (const [index, [runId, abort]] of Object.entries(ways).entries()) {
      await a.meanwhile(Promise.all([a.send("Go", runId, sessionKey), all.model.request(index + 1)]));
      expect((await b.call("sessions.list")).sessions).toMatchObject([{ hasActiveRun: true, activeRunIds: [runId] }]);
      expect((await b.send("Go", runId, sessionKey)).status).toBe("in_flight");
      expect((await b.call("chat.abort", { sessionKey: "other" })).aborted).toBe(false);
      const waited = b.call("agent.wait", { runId });
      await abort();
      expect([(await endOf(client, runId)).state, (await waited).error]).toEqual(["aborted", "aborted"]);
      expect((await b.call("sessions.describe", { key: sessionKey })).session?.hasActiveRun).toBeFalsy();
    }
    expect(endMcp.mock.calls).toEqual([["agent:main:work"], ["agent:main:work"]]);
  });

  it("a command under way elsewhere is not taken for dead, until its replica is", async () => {
    const done = signal();
    const plugins = [commands({ slow: () => done, stuck: () => never })];
    const [a, b] = await cluster(2, [], { plugins });
    await Promise.all([a.send("/slow", "slow"), a.send("/stuck", "aborted"), a.send("/stuck", "orphan")]);
    const [slow, orphan] = ["slow", "orphan"].map((runId) => b.call("agent.wait", { runId }));
    expect((await b.meanwhile(b.call("agent.wait", { runId: "slow", timeoutMs: 200 }))).status).toBe("timeout");
    expect((await b.call("sessions.abort", { runId: "aborted" })).status).toBe("aborted");
    done.resolve({ text: "At last." });
    expect(await slow).toMatchObject({ status: "ok", terminalReply: { text: "At last." } });
    a.wire.cut();
    expect(await orphan).toMatchObject({ status: "error", error: "The host died during this command." });
    expect((await refusal(a.call("chat.abort", { sessionKey: "other" }))).code).toBe("storage_unavailable");
  });

  it("a command whose replica dies ends once for the clients of the others, and one that has ended is left alone", async () => {
    const [a, b, c] = await cluster(3, [], { plugins: [commands({ stuck: () => never })] });
    const clients = [await b.client(), await c.client()];
    await a.send("/help", "over");
    await a.call("agent.wait", { runId: "over" });
    await Promise.all([a.send("/stuck", "orphan"), b.send("/stuck", "alive")]);
    a.wire.cut();
    for (const client of clients) {
      const end = await endOf(client, "orphan");
      expect(end).toMatchObject({ state: "final", problem: { code: "turn_interrupted" } });
      expect(textIn(end)).toContain("The host died during this command.");
    }
    const marked = async () => ((await b.run(b.get(Storage).list("chat/running"))) as any).map(({ key }) => key);
    expect(await marked()).toEqual(["alive"]);
    await c.call("sessions.abort", { runId: "alive" });
    for (const client of clients) {
      expect(await endOf(client, "alive")).toMatchObject({ state: "aborted" });
      expect(heard(client).filter(({ payload }) => payload?.problem?.code === "turn_interrupted")).toEqual([]);
    }
    expect(await marked()).toEqual([]);
  });

  it("a command that has handed on to a turn ends as that turn does, if its replica dies", async () => {
    const group = await cluster(2, [signal<string>()]);
    const [a, b] = group;
    const client = await b.client();
    await a.send("/new Hi", "r1");
    await group.model.request(1);
    a.wire.cut();
    expect(await endOf(client, "r1")).toMatchObject({ state: "error", problem: { code: "turn_interrupted" } });
    await expect.poll(() => b.run(b.get(Storage).list("chat/running"))).toEqual([]);
  });

  it("`agent` may be repeated on another replica, and a run may be waited for there before it is sent", async () => {
    const answer = signal<string>();
    const [a, b] = await cluster(2, [answer]);
    const client = await b.client();
    const early = b.call("agent.wait", { runId: "r1" });
    expect((await b.meanwhile(b.call("agent.wait", { runId: "r1", timeoutMs: 100 }))).status).toBe("timeout");
    const params = { message: "Hi", sessionKey: "main", idempotencyKey: "r1" };
    await a.call("agent", params);
    const { id, payload } = await client.call("agent", params);
    expect(payload.status).toBe("accepted");
    answer.resolve("Hello.");
    expect((await client.next((frame) => frame.id === id)).payload.result.payloads[0].text).toBe("Hello.");
    expect((await b.meanwhile(early)).status).toBe("ok");
  });
});

describe("approvals", () => {
  const raise = async (gw) => (await gw.call("plugin.approval.request", { ...QUESTION, twoPhase: true })).id;

  it("a call waits for an approver on another replica, and is answered on a third", async () => {
    const { plugins, tools, execute } = guarded({ allowedDecisions: ["allow-once"] });
    const [a, b, c] = await cluster(3, [], { plugins, tools });
    const invoke = () => a.call("tools.invoke", { name: "deploy", confirm: true });
    expect(await invoke()).toMatchObject({ ok: false, requiresApproval: true });
    const approver = await b.client(APPROVER);
    const answers = [
      (id) => c.call("plugin.approval.resolve", { id: id.slice(0, 12), decision: "allow-once" }),
      (id) => c.send(`/approve ${id} allow-once`, "approve"),
    ];
    for (const [index, answer] of answers.entries()) {
      const call = invoke();
      const { payload: pending } = await approver.event("plugin.approval.requested");
      const { id } = pending;
      expect(await c.call("plugin.approval.list")).toEqual([pending]);
      const waited = b.call("plugin.approval.waitDecision", { id });
      const notOffered = await refusal(c.call("plugin.approval.resolve", { id, decision: "allow-always" }));
      expect([notOffered.code, execute.mock.calls.length]).toEqual(["approval_decision_invalid", index]);
      await answer(id);
      expect([(await call).ok, (await waited).decision]).toEqual([true, "allow-once"]);
      expect(await b.call("plugin.approval.list")).toEqual([]);
    }
  });

  it("two answers at once settle it once, and a replica that joins later learns how", async () => {
    const all = await cluster(3);
    const [a, b, c] = all;
    const approver = await c.client(APPROVER);
    const [id, open] = [await raise(a), await raise(a)];
    const decisions = ["allow-once", "deny"];
    const outcomes = await Promise.all(
      [b, c].map((gw, index) =>
        gw.call("plugin.approval.resolve", { id, decision: decisions[index] }).catch(({ code }) => code),
      ),
    );
    expect(outcomes).toEqual(expect.arrayContaining([{ ok: true }, "approval_settled"]));
    const decision = decisions[outcomes.findIndex(({ ok }) => ok)];
    const late = await all.join();
    expect(await late.call("plugin.approval.waitDecision", { id })).toMatchObject({ decision });
    expect(await late.call("plugin.approval.list")).toMatchObject([{ id: open }]);
    expect((await refusal(late.call("plugin.approval.waitDecision", { id: "x" }))).code).toBe("approval_not_found");
    await approver.call("plugin.approval.list");
    const resolved = heard(approver).filter(({ event }) => event === "plugin.approval.resolved");
    expect(resolved).toMatchObject([{ payload: { id, decision } }]);
  });

  it("a request ends with its replica's link, and the requests of others do not", async () => {
    const { plugins, tools, execute } = guarded();
    const [a, b] = await cluster(2, [], { plugins, tools });
    const [near, far] = [await a.client(APPROVER), await b.client(APPROVER)];
    const call = a.call("tools.invoke", { name: "deploy", confirm: true });
    const { id } = (await far.event("plugin.approval.requested")).payload;
    const other = await raise(b);
    const waited = far.call("plugin.approval.waitDecision", { id });
    await far.call("plugin.approval.list");
    a.wire.cut();
    expect((await waited).payload).toMatchObject({ decision: null, terminalReason: "gateway-restart" });
    expect([(await call).ok, execute.mock.calls]).toEqual([false, []]);
    const allow = (gw, id) => gw.call("plugin.approval.resolve", { id, decision: "allow-once" });
    expect((await refusal(allow(b, id))).code).toBe("approval_settled");
    expect((await refusal(allow(a, other))).code).toBe("approval_out_of_reach");
    a.wire.mend();
    await near.event("tick");
    await allow(a, other);
    for (const client of [near, far]) {
      const next = async () => (await client.event("plugin.approval.resolved")).payload;
      expect([await next(), await next()]).toMatchObject([
        { id, decision: "deny", resolvedBy: null },
        { id: other, decision: "allow-once" },
      ]);
    }
  });
});

describe("nodes", () => {
  const paired = async (holder, other) => {
    const admin = await other.client();
    const node = await fakeNode(holder);
    await node.publish(descriptor());
    const { requestId } = (await admin.event("node.pair.requested")).payload;
    await admin.call("node.pair.approve", { requestId });
    expect((await node.event("node.pair.resolved")).payload.decision).toBe("approved");
    const invoke = (more = {}) => admin.call("node.invoke", { nodeId: node.nodeId, command: "lab.echo", ...more });
    return { node, admin, invoke };
  };

  it("a node is approved, listed, called, replaced and removed from any replica", async () => {
    const runtimes: any[] = [];
    const plugins = [inline("lab", (api) => void runtimes.push(api.runtime))];
    const [a, b, c] = await cluster(3, [], { plugins });
    const { node, invoke } = await paired(a, b);
    const { nodeId, key } = node;
    const [called, request] = await Promise.all([invoke({ params: { n: 1 } }), node.answer({ n: 2 })]);
    expect([request.paramsJSON, called.payload.payload]).toEqual(['{"n":1}', { n: 2 }]);
    const [used] = await Promise.all([c.call("tools.invoke", { name: "lab_echo" }), node.answer({ content: [] })]);
    expect(used.ok).toBe(true);
    const { nodes } = await a.call("node.list");
    expect([nodes[0].connected, (await c.call("node.list")).nodes]).toEqual([true, nodes]);

    const opening = runtimes[1].nodes.openDuplex({ nodeId, command: "lab.echo" });
    const { id: invokeId } = await node.asked();
    await node.call("node.invoke.progress", { invokeId, nodeId, seq: 0, chunk: '{"v":1,"kind":"ready"}' });
    const channel = await opening;
    await channel.send(new Uint8Array([1]));
    expect((await node.event("node.invoke.input")).payload.id).toBe(invokeId);
    channel.close();
    expect((await node.event("node.invoke.cancel")).payload.invokeId).toBe(invokeId);

    const cutShort = invoke();
    await node.asked();
    const again = await fakeNode(c, { key });
    expect([(await node.closed).code, codeOf(await cutShort)]).toEqual([REPLACED, "node_disconnected"]);
    await a.call("node.list");
    expect((await Promise.all([a.call("node.invoke", { nodeId, command: "lab.echo" }), again.answer()]))[0].ok).toBe(
      true,
    );
    await b.call("node.pair.remove", { nodeId });
    expect((await again.closed).code).toBe(REMOVED);
  });

  it("calls end when the two replicas lose each other, and a node that was removed meanwhile is cut off", async () => {
    const [a, b] = await cluster(2);
    const { node, admin, invoke } = await paired(a, b);
    const call = invoke();
    const { id } = await node.asked();
    a.wire.cut();
    expect(codeOf(await call)).toBe("node_disconnected");
    expect((await node.event("node.invoke.cancel")).payload.invokeId).toBe(id);
    expect(codeOf(await invoke())).toBe("node_not_connected");
    await admin.call("node.pair.remove", { nodeId: node.nodeId });
    a.wire.mend();
    expect((await node.closed).code).toBe(REMOVED);
  });
});
