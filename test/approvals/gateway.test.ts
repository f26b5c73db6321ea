import { describe, expect, it } from "vitest";
import { connect, gateway, TOKEN } from "../protocol/support.js";
import { guarded, manualApprover, QUESTION } from "./support.js";

const APPROVER = { scopes: ["operator.approvals"], caps: ["plugin-approvals"] };

const post = async ({ url }, signal?: AbortSignal) => {
  const response = await fetch(`${url}/tools/invoke`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify({ tool: "deploy", args: { to: "prod" } }),
    signal,
  });
  return { status: response.status, ...((await response.json()) as any) };
};

/** A gateway whose tool is guarded, with one approver connected. */
const watched = async (request = {}, answer = {}, options = {}) => {
  const guard = guarded(request, answer);
  const served = await gateway({ plugins: guard.plugins, tools: guard.tools, ...options });
  const approver = await connect(served, APPROVER);
  return {
    ...guard,
    served,
    approver,
    requested: async () => (await approver.event("plugin.approval.requested")).payload,
    resolved: async () => (await approver.event("plugin.approval.resolved")).payload,
    resolve: (id, decision) => approver.call("plugin.approval.resolve", { id, decision }),
  };
};

describe("POST /tools/invoke", () => {
  it("waits for an approver, and runs with the hook's params once allowed", async () => {
    const { served, approver, requested, resolved, resolve, execute, heard } = await watched(
      { pluginId: "someone-else" },
      { params: { dry: false } },
    );
    const call = post(served);
    const pending = await requested();
    expect(pending).toMatchObject({
      id: expect.stringMatching(/^plugin:[0-9a-f-]{36}$/),
      approvalKind: "plugin",
      request: { ...QUESTION, pluginId: "guard", toolName: "deploy", sessionKey: "agent:main:main" },
      expiresAtMs: pending.createdAtMs + 120_000,
    });
    expect((await approver.call("plugin.approval.list", {})).payload).toEqual([pending]);
    expect(execute).not.toHaveBeenCalled();

    expect((await resolve(pending.id, "allow-once")).payload).toEqual({ ok: true });
    expect(await call).toMatchObject({ status: 200, result: { details: { to: "prod", dry: false } } });
    const { id, request, createdAtMs: ts } = pending;
    expect(await resolved()).toEqual({ id, decision: "allow-once", resolvedBy: "gateway-client", ts, request });
    expect([(await approver.call("plugin.approval.list")).payload, heard]).toEqual([[], ["allow-once"]]);
  });

  it("stays waiting after a decision that is not on offer, and is blocked by a denial", async () => {
    const { served, requested, resolve, execute, heard } = await watched({ allowedDecisions: ["allow-once"] });
    const call = post(served);
    const { id } = await requested();
    expect((await resolve(id, "allow-always")).error.details.allowedDecisions).toEqual(["allow-once", "deny"]);
    expect((await resolve(id, "yes")).error.code).toBe("INVALID_REQUEST");
    await resolve(id, "deny");
    expect(await call).toMatchObject({ status: 403, error: { type: "tool_call_blocked" } });
    expect((await resolve(id, "allow-once")).error.details.reason).toBe("APPROVAL_ALREADY_RESOLVED");
    expect([execute.mock.calls, heard]).toEqual([[], ["deny"]]);
  });

  it("is blocked at the deadline, whatever timeoutBehavior says", async () => {
    const { served, approver, requested, resolved, execute, heard } = await watched({
      timeoutMs: 500_000,
      timeoutReason: "Nobody came.",
      timeoutBehavior: "allow",
    });
    const call = post(served);
    await requested();
    // The approver has to answer pings while the time passes.
    for (let passed = 0; passed < 500_000; passed += 10_000) {
      await approver.call("health");
      await served.pass(10_000);
    }
    expect(await call).toMatchObject({ status: 403, error: { message: "Nobody came." } });
    expect(await resolved()).toMatchObject({ decision: "deny", resolvedBy: null });
    expect([execute.mock.calls, heard]).toEqual([[], ["timeout"]]);
  });

  it("takes its request back when the caller hangs up", async () => {
    const { served, requested, resolved, resolve, execute, heard } = await watched();
    const caller = new AbortController();
    post(served, caller.signal).catch(() => {});
    const { id } = await requested();
    caller.abort();
    await resolved();
    expect((await resolve(id, "allow-once")).ok).toBe(false);
    expect([execute.mock.calls, heard]).toEqual([[], ["cancelled"]]);
  });

  it("outlasts its approver, so that another can answer", async () => {
    const { served, approver, requested } = await watched();
    const call = post(served);
    const { id } = await requested();
    approver.socket.close();
    await approver.closed;
    await (await connect(served)).call("plugin.approval.resolve", { id, decision: "allow-once" });
    expect((await call).status).toBe(200);
  });

  it("can still be allowed while the gateway closes", async () => {
    const { served, approver, requested, resolve } = await watched();
    const call = post(served);
    const { id } = await requested();
    const closed = served.close();
    for (let turn = 0; turn < 10; turn++) expect((await approver.call("plugin.approval.list")).payload).toHaveLength(1);
    expect((await resolve(id, "allow-once")).ok).toBe(true);
    expect((await call).status).toBe(200);
    await closed;
  });
});

describe("an approver", () => {
  it.each([
    ["an admin without the cap", { scopes: ["operator.admin"] }],
    ["a client with the cap and without the scope", { scopes: ["operator.write"], caps: ["plugin-approvals"] }],
  ])("is not %s, who hears of no request", async (_name, params) => {
    const { plugins, tools, heard } = guarded();
    const served = await gateway({ plugins, tools });
    const bystander = await connect(served, params);
    expect(await post(served)).toMatchObject({ status: 403, error: { requiresApproval: true } });
    expect(heard).toEqual(["cancelled"]);

    const approver = await connect(served, { ...APPROVER, scopes: ["operator.admin"] });
    await approver.call("plugin.approval.request", { ...QUESTION, twoPhase: true });
    await approver.event("plugin.approval.requested");
    await bystander.call("health");
    expect(bystander.frames.filter(({ event }) => event?.startsWith("plugin.approval"))).toEqual([]);
  });

  it("needs the scope for every method", async () => {
    const writer = await connect(await gateway(), { scopes: ["operator.write"] });
    const id = "plugin:x";
    const calls = { list: {}, request: QUESTION, resolve: { id, decision: "deny" }, waitDecision: { id } };
    for (const [name, params] of Object.entries(calls)) {
      expect((await writer.call(`plugin.approval.${name}`, params)).error.message).toContain("operator.approvals");
    }
  });

  it("may be the application, whose answer the clients hear of", async () => {
    const { approver, next } = manualApprover();
    const { served, resolved } = await watched({}, {}, { approver });
    const call = post(served);
    (await next()).answer("allow-always");
    expect((await call).status).toBe(200);
    expect(await resolved()).toMatchObject({ decision: "allow-always", resolvedBy: "approver" });
  });

  it("may answer its own tools.invoke on the same socket, which asks only with confirm", async () => {
    const { served, requested } = await watched();
    const admin = await connect(served);
    expect((await admin.call("tools.invoke", { name: "deploy" })).payload).toMatchObject({
      requiresApproval: true,
      error: { code: "requires_approval" },
    });
    const call = admin.call("tools.invoke", { name: "deploy", confirm: true });
    await admin.call("plugin.approval.resolve", { id: (await requested()).id, decision: "allow-once" });
    expect((await call).payload.ok).toBe(true);
  });
});

describe("plugin.approval.request", () => {
  const ask = async (served, more = {}) => {
    const client = await connect(served, { scopes: ["operator.approvals"] });
    return { client, answer: client.call("plugin.approval.request", { ...QUESTION, ...more }) };
  };

  it("answers with the decision", async () => {
    const { served, requested, resolve } = await watched();
    const { answer } = await ask(served);
    const { id } = await requested();
    await resolve(id, "deny");
    expect((await answer).payload).toMatchObject({ id, decision: "deny" });
  });

  it("in two phases gives the id at once, and waitDecision the decision, early or late", async () => {
    const { served, resolve } = await watched();
    const { client, answer } = await ask(served, { twoPhase: true });
    const { status, id } = (await answer).payload;
    const early = client.call("plugin.approval.waitDecision", { id });
    await resolve(id, "allow-once");
    const late = await client.call("plugin.approval.waitDecision", { id });
    expect([status, late.payload.decision, (await early).payload]).toEqual(["accepted", "allow-once", late.payload]);
    const unknown = await client.call("plugin.approval.waitDecision", { id: "plugin:none" });
    expect(unknown.error.details.reason).toBe("APPROVAL_NOT_FOUND");
  });

  it("gives no decision, at once, if there is no approver", async () => {
    const { answer } = await ask(await gateway(), { twoPhase: true });
    expect((await answer).payload).toMatchObject({ decision: null, terminalReason: "no-route" });
  });

  it("is taken back when its caller leaves", async () => {
    const { served, requested, resolved } = await watched();
    const { client, answer } = await ask(served);
    answer.catch(() => {});
    const { id } = await requested();
    client.socket.close();
    expect(await resolved()).toMatchObject({ id, resolvedBy: null });
  });

  it.each([{ title: "x".repeat(81) }, { description: "" }, { timeoutMs: 600_001 }, { allowedDecisions: [] }])(
    "refuses %j",
    async (bad) => {
      const { answer } = await ask(await gateway(), bad);
      expect((await answer).error).toMatchObject({
        code: "INVALID_REQUEST",
        message: expect.stringContaining(Object.keys(bad).join()),
      });
    },
  );
});
