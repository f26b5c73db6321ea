import { describe, expect, it, vi } from "vitest";
import { echoTool, inline, refusal } from "../support/host.js";
import * as kit from "../support/kit.js";
import { guarded, manualApprover, QUESTION } from "./support.js";

const hostWith = ({ heard: _heard, execute: _execute, ...options }: any) => kit.hostWith(options);

const codesIn = (host) => host.logs.flatMap(({ diagnostic }) => (diagnostic?.level === "error" ? diagnostic.code : []));

describe("an application's approver", () => {
  it.each(["allow-once", "allow-always"])("lets the call run on %s, and is asked again next time", async (decision) => {
    const lab = guarded({}, { params: { added: 1 } });
    const approver = vi.fn(() => decision);
    const host = await hostWith({ ...lab, approver });
    expect((await host.tools.invoke("deploy", { given: 1 })).details).toEqual({ given: 1, added: 1 });
    await host.tools.invoke("deploy");
    expect(approver).toHaveBeenCalledTimes(2);
    expect(lab.heard).toEqual([decision, decision]);
  });

  it("is shown whose request it is and which call, with the defaults filled in", async () => {
    const { approver, next } = manualApprover();
    const scope = { kind: "payment", amount: "49.99", currency: "EUR", target: "Stripe" };
    const host = await hostWith({ ...guarded({ pluginId: "forged", toolName: "forged", scope }), approver });
    const call = host.tools.invoke("deploy", {}, { toolCallId: "c1", runId: "r1" });
    const { request, signal, answer } = await next();
    expect(request).toEqual({
      ...QUESTION,
      id: expect.stringMatching(/^plugin:[0-9a-f-]{36}$/),
      severity: "warning",
      scope,
      allowedDecisions: ["allow-once", "allow-always", "deny"],
      pluginId: "guard",
      toolName: "deploy",
      toolCallId: "c1",
      runId: "r1",
      agentId: "main",
      sessionKey: "agent:main:main",
      createdAtMs: expect.any(Number),
      expiresAtMs: request.createdAtMs + 120_000,
    });
    answer("allow-once");
    await call;
    expect(signal.aborted).toBe(false);
  });

  it("sees no secret and no control character", async () => {
    const approver = vi.fn((_request) => "deny");
    const scope = { kind: "message-send", target: "mail", recipientCount: 1, recipients: ["hunter2-secret"] };
    const lab = guarded({ title: "a\u001b[2J\nb\u202e", description: "key hunter2-secret\nnext", scope });
    const host = await hostWith({ ...lab, approver, env: { DEPLOY_TOKEN: "hunter2-secret" } });
    await refusal(host.tools.invoke("deploy"));
    expect(approver.mock.calls[0]?.[0]).toMatchObject({
      title: "a\\u{1B}[2J\\u{A}b\\u{202E}",
      description: "key ***\nnext",
      scope: { recipients: ["***"] },
    });
  });

  const widens = (request) => {
    request.allowedDecisions.push("allow-always");
    return "allow-always";
  };
  it.each([
    ["denies", () => "deny", "tool_approval_denied", "deny"],
    ["throws", () => JSON.parse("{"), "approver_failed", "cancelled"],
    ["rejects", () => Promise.reject(new Error("no")), "approver_failed", "cancelled"],
    ["answers nothing", () => {}, "approver_failed", "timeout"],
    ["answers true", () => true, "approver_failed", "timeout"],
    ["answers what was not offered", () => "allow-always", "approver_failed", "timeout"],
    ["adds to the offer", widens, "approver_failed", "timeout"],
  ])("blocks the call when it %s", async (_name, approver, code, word) => {
    const lab = guarded({ allowedDecisions: ["allow-once"] });
    const host = await hostWith({ ...lab, approver });
    const error = await refusal(host.tools.invoke("deploy"));
    expect(error).toMatchObject({ _tag: "ToolBlocked", code, pluginId: "guard", requiresApproval: true });
    expect(lab.execute).not.toHaveBeenCalled();
    expect(lab.heard).toEqual([word]);
    expect(codesIn(host)).toEqual(code === "approver_failed" ? [code] : []);
  });

  it("is not asked by a call that forbids asking", async () => {
    const lab = guarded();
    const approver = vi.fn();
    const host = await hostWith({ ...lab, approver });
    const error = await refusal(host.tools.invoke("deploy", {}, { approvals: false }));
    expect(error).toMatchObject({ code: "tool_approval_required", message: QUESTION.description });
    expect(approver).not.toHaveBeenCalled();
    expect(lab.heard).toEqual(["cancelled"]);
  });

  it("is told when the caller gives up, and its late allow runs nothing", async () => {
    const lab = guarded();
    const { approver, next } = manualApprover();
    const host = await hostWith({ ...lab, approver });
    const caller = new AbortController();
    const call = refusal(host.tools.invoke("deploy", {}, { signal: caller.signal }));
    const { signal, answer } = await next();
    caller.abort();
    await call;
    answer("allow-once");
    await host.close();
    expect(signal.aborted).toBe(true);
    expect(lab.execute).not.toHaveBeenCalled();
    expect(lab.heard).toEqual(["cancelled"]);
  });
});

describe("a plugin that asks", () => {
  it("in a policy is answered before any hook runs, so that one call asks twice", async () => {
    const { approver, next } = manualApprover();
    const hook = vi.fn((_event) => ({ params: { hook: 1 }, requireApproval: { ...QUESTION, title: "hook" } }));
    const evaluate = () => ({ params: { policy: 1 }, requireApproval: { ...QUESTION, title: "policy" } });
    const register = (api) => {
      api.registerTrustedToolPolicy({ id: "rule", description: "Asks", evaluate });
      api.on("before_tool_call", hook);
    };
    const host = await hostWith({ plugins: [inline("p", register, {}, true)], tools: [echoTool("t")], approver });

    const denied = refusal(host.tools.invoke("t"));
    (await next()).answer("deny");
    await denied;
    const call = host.tools.invoke("t", { given: 1 });
    const first = await next();
    expect(hook).not.toHaveBeenCalled();
    first.answer("allow-once");
    const second = await next();
    second.answer("allow-once");
    expect([first.request.title, second.request.title]).toEqual(["policy", "hook"]);
    expect((await call).details).toEqual({ policy: 1, hook: 1 });
  });

  it("first is the only one heard, later params are ignored, and a later block asks nobody", async () => {
    const lab = guarded({}, { params: { first: 1 } });
    const onResolution = vi.fn();
    const later = inline("later", (api) =>
      api.on(
        "before_tool_call",
        ({ params }) => ({ block: params.block, params: { late: 1 }, requireApproval: { ...QUESTION, onResolution } }),
        { priority: -1 },
      ),
    );
    const approver = vi.fn(() => "allow-once");
    const host = await hostWith({ ...lab, plugins: [...lab.plugins, later], approver });
    expect((await host.tools.invoke("deploy")).details).toEqual({ first: 1 });
    expect((await refusal(host.tools.invoke("deploy", { block: true }))).code).toBe("tool_blocked");
    expect(approver).toHaveBeenCalledOnce();
    expect(onResolution).not.toHaveBeenCalled();
  });

  it("cannot change the params, nor can the caller, while the approver thinks", async () => {
    const [params, args] = [{ target: { name: "staging" } }, { files: ["a"] }];
    const { approver, next } = manualApprover();
    const host = await hostWith({ ...guarded({}, { params }), approver });
    const call = host.tools.invoke("deploy", args);
    const { answer } = await next();
    params.target.name = "production";
    args.files.push("b");
    answer("allow-once");
    expect((await call).details).toEqual({ target: { name: "staging" }, files: ["a"] });
  });

  it.each([
    ["title", { title: "x".repeat(81) }],
    ["description", { description: "x".repeat(513) }],
    ["description", { description: undefined }],
    ["severity", { severity: "dire" }],
    ["allowedDecisions", { allowedDecisions: [] }],
    ["allowedDecisions", { allowedDecisions: ["yes"] }],
    ["scope", { scope: { kind: "payment" } }],
  ])("with a bad %s blocks the call, and is named in the log", async (field, request) => {
    const lab = guarded(request);
    const host = await hostWith({ ...lab, approver: () => "allow-once" });
    const error = await refusal(host.tools.invoke("deploy"));
    expect(error).toMatchObject({ code: "approval_request_invalid", message: expect.stringContaining(field) });
    expect(host.logs.find(({ diagnostic }) => diagnostic?.code === error.code).source).toBe("guard");
    expect(lab.heard).toEqual(["cancelled"]);
  });

  it.each([
    ["throws", () => JSON.parse("{")],
    ["rejects", () => Promise.reject(new Error("late"))],
    ["is no function", "text"],
  ])("with an onResolution that %s is logged, and the decision stands", async (_name, onResolution) => {
    const host = await hostWith({ ...guarded({ onResolution }), approver: () => "allow-once" });
    await host.tools.invoke("deploy");
    await host.close();
    expect(codesIn(host)).toEqual(["approval_callback_failed"]);
  });

  it("has onResolution called on its own object", async () => {
    class Request {
      title = "t";
      description = "d";
      #heard = "";
      onResolution(word) {
        this.#heard = word;
      }
      get heard() {
        return this.#heard;
      }
    }
    const requireApproval = new Request();
    const plugin = inline("p", (api) => api.on("before_tool_call", () => ({ requireApproval })));
    const host = await hostWith({ plugins: [plugin], tools: [echoTool("t")], approver: () => "allow-always" });
    await host.tools.invoke("t");
    expect(requireApproval.heard).toBe("allow-always");
  });
});
