import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { chatting, never } from "../chat/support.js";
import { signal } from "../protocol/support.js";
import { echoTool, inline, refusal, startHost } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";

const sessionKey = "agent:main:subagent:helper";
const callTool = { toolCalls: [{ name: "work", arguments: {} }] };

/** A host whose plugin `lab` hands its `api.runtime` to the test. `work` is what its tool does. */
const lab = async (script: Script, { register, work, entry, config }: any = {}) => {
  const model = await scriptedModel(script);
  let runtime: any;
  const plugin = inline("lab", (api) => {
    runtime = api.runtime;
    const execute = async () => ({ content: [{ type: "text", text: await work(runtime).catch(({ code }) => code) }] });
    if (work) api.registerTool(echoTool("work", { execute }));
    register?.(api);
  });
  const entries = { lab: { hooks: { allowConversationAccess: true }, ...entry } };
  const host = await startHost({ plugins: [plugin], config: { ...model.config, plugins: { entries }, ...config } });
  return { host, model, subagent: runtime.subagent, agent: runtime.agent, gateway: runtime.gateway };
};

describe("api.runtime.subagent.complete", () => {
  const asked = { agentId: "main", message: "look" };

  it("gives one answer, with no tools and no turn", async () => {
    const began: unknown[] = [];
    const register = (api) => api.on("session_start", (event) => void began.push(event));
    const { subagent, model } = await lab(["found"], { register, work: async () => "" });
    expect(await subagent.complete({ ...asked, extraSystemPrompt: "Be brief." })).toEqual({ text: "found" });
    const [{ tools, messages }] = model.requests;
    expect([tools, messages.map(({ content }) => content), began]).toEqual([undefined, ["Be brief.", "look"], []]);
  });

  it("refuses a bad call, an unknown agent, and a model that is not granted", async () => {
    const { subagent, model } = await lab([]);
    const calls = [undefined, { message: "look" }, { ...asked, agentId: "nobody" }, { ...asked, model: "m1" }];
    const codes = await Promise.all(calls.map((params) => subagent.complete(params).catch(({ code }) => code)));
    expect(codes).toEqual([...Array(3).fill("request_invalid"), "model_not_granted"]);
    expect(model.requests).toEqual([]);
    const granted = await lab(["found"], { entry: { subagent: { allowModelOverride: true } } });
    expect(await granted.subagent.complete({ ...asked, model: "m1" })).toEqual({ text: "found" });
  });

  it("ends at its time limit, or with its signal", async () => {
    const { subagent } = await lab(() => ({ text: "slow", hold: never }));
    await expect(subagent.complete({ ...asked, timeoutMs: 1 })).rejects.toMatchObject({ code: "model_stalled" });
    const stop = new AbortController();
    const asking = subagent.complete({ ...asked, signal: stop.signal });
    stop.abort(new Error("enough"));
    await expect(asking).rejects.toThrow("enough");
  });
});

describe("api.runtime.subagent", () => {
  it("runs a turn, gives its end and its messages, and deletes its session", async () => {
    const { subagent, model } = await lab(["found"], { work: async () => "" });
    const params = {
      sessionKey,
      message: "look",
      extraSystemPrompt: "Be brief.",
      disableTools: true,
      idempotencyKey: "r",
    };
    expect(await subagent.run(params)).toMatchObject({ runId: "r", sessionKey, runtime: { model: "m1" } });
    expect(await subagent.waitForRun({ runId: "r" })).toMatchObject({ status: "ok", terminalReply: { text: "found" } });
    await subagent.run(params);
    expect(model.requests).toHaveLength(1);
    expect([model.requests[0].tools, model.requests[0].messages[0].content]).toEqual([
      undefined,
      expect.stringContaining("Be brief."),
    ]);
    expect((await subagent.getSessionMessages({ sessionKey, limit: 1 })).messages).toMatchObject([
      { role: "assistant" },
    ]);
    await subagent.deleteSession({ sessionKey });
    expect(await subagent.getSessionMessages({ sessionKey })).toEqual({ messages: [] });
  });

  it("fires its hooks in order, and tells the session whose turn asked", async () => {
    const seen: any[] = [];
    const ended = signal();
    const register = (api) => {
      for (const hook of ["spawned", "progress", "delivery_target", "ended"]) {
        api.on(`subagent_${hook}`, (event, context) => {
          seen.push([hook, event.outcome, context.requesterSessionKey]);
          if (hook === "ended") ended.resolve();
        });
      }
    };
    const work = async ({ subagent }) =>
      (await subagent.waitForRun(await subagent.run({ sessionKey, message: "look", deliver: true }))).status;
    const { host, model } = await lab([callTool, "the finding", "done", "later"], { register, work });
    await host.chat.send("go", { sessionKey: "boss" });
    await ended;
    const boss = "agent:main:boss";
    expect(seen).toEqual([
      ["spawned", undefined, boss],
      ["progress", undefined, boss],
      ["progress", "ok", boss],
      ["delivery_target", undefined, boss],
      ["ended", "ok", boss],
    ]);
    await host.chat.send("and?", { sessionKey: "boss" });
    expect(JSON.stringify(model.requests[3].messages.at(-1))).toContain("the finding");
  });

  it.each([
    [undefined, "model_not_granted"],
    [{ allowModelOverride: true, allowedModels: ["mock/other"] }, "model_not_granted"],
    [{ allowModelOverride: true, allowedModels: ["mock/m2"] }, "m2"],
  ])("chooses a model under the grant %j: %s", async (grant, outcome) => {
    const { subagent } = await lab(["ok"], { entry: { subagent: grant } });
    const run = subagent.run({ sessionKey, message: "hi", provider: "mock", model: "m2" });
    expect(
      await run.then(
        ({ runtime }) => runtime.model,
        ({ code }) => code,
      ),
    ).toBe(outcome);
  });

  it("may not delete a user's session, even one that it has run in", async () => {
    const { host, subagent } = await lab(["one", "two"]);
    await host.chat.send("hi", { sessionKey: "mine" });
    await subagent.waitForRun(await subagent.run({ sessionKey: "mine", message: "hi" }));
    expect((await refusal(subagent.deleteSession({ sessionKey: "mine" }))).code).toBe("runtime_call_refused");
  });

  it("stops a hook that starts a run at the end of every run", async () => {
    const refused = signal();
    let serial = 0;
    const register = (api) =>
      api.on("agent_end", () =>
        api.runtime.subagent.run({ sessionKey: `s${++serial}`, message: "again" }).catch(refused.resolve),
      );
    const { host, model } = await lab(() => "ok", { register });
    await host.chat.send("go");
    expect([(await refused).code, model.requests.length]).toEqual(["subagent_limit", 6]);
  });

  it("bounds a plugin's runs, and a wait that runs out leaves its run alone", async () => {
    const finish = signal<string>();
    const { subagent } = await lab(() => finish);
    const start = (index: number) => subagent.run({ sessionKey: `s${index % 2}`, message: "hi" });
    const runs = await Promise.all(Array.from({ length: 100 }, (_, index) => start(index)));
    expect((await refusal(start(0))).code).toBe("subagent_limit");
    expect((await subagent.waitForRun({ ...runs[0], timeoutMs: 1 })).status).toBe("timeout");
    finish.resolve("ok");
    for (const run of runs) expect((await subagent.waitForRun(run)).status).toBe("ok");
    await subagent.waitForRun(await start(0));
  });

  it("names what is wrong with a call, and an option that has no effect", async () => {
    const { host, subagent } = await lab(["ok"]);
    expect((await refusal(subagent.run({ sessionKey }))).message).toContain("params.message");
    expect((await refusal(subagent.waitForRun())).code).toBe("request_invalid");
    await subagent.waitForRun(await subagent.run({ sessionKey, message: "hi", cwd: "/" }));
    expect(await host.diagnostics()).toMatchObject([{ code: "run_option_ignored" }]);
  });
});

describe("api.runtime.agent", () => {
  it("runs an embedded turn under either name, streams it, and keeps its session", async () => {
    const { agent, model } = await lab([{ text: ["a", "b"] }, "c", { status: 400 }]);
    const texts: string[] = [];
    const result = await agent.runEmbeddedAgent({
      sessionId: "t",
      prompt: "one",
      onPartialReply: ({ text }) => texts.push(text),
    });
    expect(result).toMatchObject({ payloads: [{ text: "ab" }], meta: { aborted: false, agentMeta: { model: "m1" } } });
    expect(texts).toEqual(["a", "ab"]);
    await agent.runEmbeddedPiAgent({ sessionId: "t", prompt: "two" });
    expect(JSON.stringify(model.requests[1])).toContain("ab");
    expect((await refusal(agent.runEmbeddedAgent({ prompt: "three" }))).message).toContain("Scripted");
  });

  it("aborts an embedded turn on its signal", async () => {
    const { agent, model } = await lab([{ text: "so", hold: never }]);
    const controller = new AbortController();
    const running = agent.runEmbeddedAgent({ prompt: "go", abortSignal: controller.signal });
    await model.request(1);
    controller.abort();
    expect((await running).meta.aborted).toBe(true);
  });

  it.each([
    ["main", "turn_reentered"],
    ["other", "inner"],
  ])("from inside a turn of main, a run in %s gives %s", async (key, outcome) => {
    const work = async ({ agent }) =>
      (await agent.runEmbeddedAgent({ sessionKey: key, prompt: "hi" })).payloads[0].text;
    const { host, model } = await lab([callTool, "inner", "outer"], { work });
    await host.chat.send("go");
    expect(model.requests.at(-1).messages.at(-1).content).toBe(outcome);
  });

  it("from outside, waits for a busy session", async () => {
    const finish = signal();
    const { host, agent, model } = await lab([{ text: "first", hold: finish }, "second"]);
    const first = host.chat.send("go");
    await model.request(1);
    const second = agent.runEmbeddedAgent({ sessionKey: "main", prompt: "next" });
    finish.resolve();
    expect([(await first).text, (await second).payloads[0].text]).toEqual(["first", "second"]);
  });

  it("resolves defaults, identity, thinking, time and the workspace", async () => {
    const { agent } = await lab([]);
    const cfg = {
      agents: {
        defaults: { thinkingDefault: "high", timeoutSeconds: 9 },
        list: [{ id: "a", identity: { name: "Al" } }],
      },
    };
    expect(agent.defaults).toEqual({ provider: "mock", model: "m1" });
    expect([agent.resolveAgentIdentity(cfg, "A"), agent.resolveAgentIdentity(cfg, "b")]).toEqual([
      { name: "Al" },
      undefined,
    ]);
    expect([agent.resolveThinkingDefault({ cfg }), agent.normalizeThinkingLevel("extra high")]).toEqual([
      "high",
      "xhigh",
    ]);
    const times = [{ cfg }, cfg, { cfg, overrideSeconds: 0 }, { overrideMs: -4 }].map(agent.resolveAgentTimeoutMs);
    expect(times).toEqual([9_000, 9_000, 2_147_000_000, 172_800_000]);
    expect(existsSync((await agent.ensureAgentWorkspace()).dir)).toBe(true);
  });
});

describe("api.runtime.gateway", () => {
  it("serves a bundled plugin, with the write scope, while the host is a gateway", async () => {
    const gateways: any = {};
    const keeping = (id: string, bundled: boolean) =>
      inline(id, (api) => void Object.assign(gateways, { [id]: api.runtime.gateway }), {}, bundled);
    const { close } = await chatting([], [keeping("own", true), keeping("other", false)]);
    expect(await gateways.own.isAvailable()).toBe(true);
    expect((await gateways.own.request("commands.list")).commands[0].name).toBe("help");
    expect(await refusal(gateways.own.request("plugins.reload", {}))).toMatchObject({
      name: "GatewayClientRequestError",
      code: "FORBIDDEN",
    });
    expect((await refusal(gateways.other.request("health"))).code).toBe("runtime_call_refused");
    await close();
    expect(await gateways.own.isAvailable()).toBe(false);
  });

  it("is not available in a host with no port", async () =>
    expect(await (await lab([])).gateway.isAvailable()).toBe(false));
});
