import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import * as sdk from "../../src/adapters/plugin-sdk/agent-harness-runtime.js";
import { chatting } from "../chat/support.js";
import { bearer, resolver } from "../mcp/host.js";
import { defaultTools, startMcpServer } from "../mcp/servers.js";
import { echoTool, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { agent, lines, textOf, trusted } from "../turns/support.js";

const saying = (text: string) => ({ assistantTexts: [text] });

const harness = (id: string, members = {}) => ({
  id,
  label: id,
  supports: () => ({ supported: true }),
  runAttempt: async () => saying(id),
  ...members,
});

const registering = (harnesses: object[], also?: (api: any) => unknown) =>
  trusted(
    (api) => {
      for (const one of harnesses) api.registerAgentHarness(one);
      also?.(api);
    },
    "p",
    { contracts: { embeddedExtensionFactories: ["codex-app-server"] } },
  );

/** A host whose turns go to one harness, with `mock/m1` as the fall-back. */
const harnessed = (members: any, { also, answers = [], ...options }: any = {}) =>
  agent(answers, {
    ...options,
    defaults: { model: { primary: "own/m", fallbacks: ["mock/m1"] } },
    plugins: [
      registering(
        [harness("h", { supports: ({ provider }) => ({ supported: provider === "own" }), ...members })],
        also,
      ),
    ],
  });

const guidance = (api) => {
  const only = (surface) => ({ text: `For ${surface}.`, surfaces: [surface] });
  const agentPromptGuidance = ["For all.", only("codex_app_server"), only("pi_main"), only("cli_backend")];
  api.registerCommand({ name: "g", description: "g", handler: () => ({}), agentPromptGuidance });
};

describe("selection", () => {
  const all = [
    harness("low", { supports: () => ({ supported: true, priority: 1 }) }),
    harness("high", { supports: () => ({ supported: true, priority: 9 }) }),
    harness("broken", { supports: () => (undefined as any).x }),
    harness("picky", { supports: () => ({ supported: false, reason: "not that one" }) }),
    harness("modest", { supports: () => ({ supported: false, fallbackRuntime: "openclaw" }) }),
    harness("other"),
  ];
  const choose = (ofModel?: string, ofProvider?: string) =>
    agent(["the loop"], {
      plugins: [registering(all)],
      defaults: {
        models: { "mock/m1": { agentRuntime: { id: ofModel } }, "mock/*": { agentRuntime: { id: ofProvider } } },
      },
    });

  it.each([
    [undefined, undefined, "high"],
    [undefined, "low", "low"],
    ["other", "low", "other"],
    ["auto", "low", "high"],
    ["openclaw", "low", "the loop"],
    ["modest", undefined, "the loop"],
  ])("with %s for the model and %s for the provider, takes %s", async (ofModel, ofProvider, text) => {
    expect((await (await choose(ofModel, ofProvider)).send("Hi")).text).toBe(text);
  });

  it.each(["missing", "picky", "broken"])("fails closed for the runtime %s", async (id) => {
    const { send, model } = await choose(id);
    expect([(await refusal(send("Hi"))).code, model.requests]).toEqual(["runtime_unavailable", []]);
  });

  it.each([
    [{ runAttempt: () => Promise.reject(new Error("Down")) }, "harness_failed", "The harness h failed: Down."],
    [{ runAttempt: async () => ({ ...saying(""), promptError: new Error("No") }) }, "harness_failed", "No"],
    [{ runAttempt: async () => ({ terminal: { kind: "failed", error: "No" } }) }, "harness_failed", "No"],
    [{ runAttempt: async () => undefined }, "harness_failed", "assistantTexts"],
    [{ runAttempt: async () => ({ ...saying(""), timedOut: true }) }, "turn_timeout", "time"],
    [{ classify: () => "planning-only" }, "harness_failed", "planning-only"],
  ])("has no fall-back once a harness has claimed the run (%#)", async (members, code, words) => {
    const { send, model } = await harnessed(members);
    expect(await refusal(send("Hi"))).toMatchObject({ code, message: expect.stringContaining(words) });
    expect(model.requests).toEqual([]);
  });

  it("falls back from a harness that says it has not begun", async () => {
    const runAttempt = () => Promise.reject(new sdk.AgentHarnessPreflightError("Not installed", { scope: "harness" }));
    const { send } = await harnessed({ runAttempt }, { answers: ["the loop"] });
    expect((await send("Hi")).text).toBe("the loop");
  });
});

describe("an attempt", () => {
  it("streams, calls tools on the one path, and has each hook once", async () => {
    const [heard, events]: any[][] = [[], []];
    let kept: any;
    const runAttempt = async (params) => {
      kept = params;
      const [tool] = sdk.createOpenClawCodingTools({ sessionId: params.sessionId });
      const result = await tool.execute("c1", { n: 1 });
      await sdk.runAgentHarnessAfterToolCallHook({ ...params, toolName: "t", toolCallId: "c1", startArgs: {} });
      for (const text of ["It", "It said"]) {
        params.onPartialReply({ text });
        params.onAgentEvent({ stream: "assistant", data: { text } });
      }
      params.onAgentEvent({ stream: "lifecycle", data: { phase: "end" } });
      params.onAgentEvent({ stream: "plan", data: { steps: [] } });
      await sdk.awaitAgentEndSideEffects({ event: { success: true }, ctx: params });
      return {
        ...saying(`It said ${textOf(result)}.`),
        attemptUsage: { input: 3, output: 4 },
        toolMediaUrls: ["/a.png"],
      };
    };
    const also = (api) => {
      for (const name of ["before_tool_call", "after_tool_call", "agent_end"])
        api.on(name, () => void heard.push(name));
      api.on("before_prompt_build", () => ({ prependContext: "Note." }));
    };
    const { send, stored } = await harnessed({ runAttempt }, { also, tools: [echoTool("t")] });
    const onEvent = ({ stream, data }) => events.push(`${stream} ${data.phase ?? data.delta}`);
    expect(await send("Hi", { onEvent })).toMatchObject({
      payloads: [{ text: "It said t.", mediaUrls: ["/a.png"] }],
      usage: { totalTokens: 7 },
      toolSummary: { calls: 1 },
    });
    expect(kept).toMatchObject({ prompt: "Note.\n\nHi", provider: "own", modelId: "m", messages: [] });
    expect(events.join()).toBe(
      "lifecycle start,tool start,tool result,assistant It,assistant  said,plan undefined,assistant  t.,lifecycle end",
    );
    expect(await stored()).toEqual(["user: Hi", "assistant: ", "toolResult: t", "assistant: It said t."]);
    await vi.waitFor(() => expect(heard).toEqual(["before_tool_call", "after_tool_call", "agent_end"]));
    await expect(kept.tools[0].execute("c2", {})).rejects.toThrow("has ended");
  });

  it.each([
    [undefined, "the-key"],
    ["harness", "none"],
  ])("with the authBootstrap %s, gets the key %s", async (authBootstrap, text) => {
    const runAttempt = async ({ resolvedApiKey = "none" }) => saying(resolvedApiKey);
    const own = { baseUrl: "http://127.0.0.1:1", api: "openai-completions", apiKey: "the-key", models: [{ id: "m" }] };
    const { send } = await harnessed({ runAttempt, authBootstrap }, { config: { models: { providers: { own } } } });
    expect((await send("Hi")).text).toBe(text);
  });

  it("is told of a restriction, and refused under a conversation's policy that it has not promised to keep", async () => {
    const runAttempt = async ({ toolsAllow, tools }) => saying(`${toolsAllow} ${tools.map(({ name }) => name)}`);
    const tools = [echoTool("a"), echoTool("b")];
    // Only a channel gives a turn such lists, so this goes to the service.
    const inGroup = async (members = {}) => {
      const plugin = registering([harness("h", { runAttempt, ...members })], (api) =>
        tools.map((tool) => api.registerTool(tool)),
      );
      const { say } = await chatting([], [plugin], { agents: { defaults: { model: "own/m" } } });
      return say("Hi", { toolPolicies: [{ deny: ["a"] }] });
    };
    const plain = await harnessed({ runAttempt }, { tools });
    expect((await plain.send("Hi", { toolsAllow: ["a"] })).text).toBe("a a");
    expect((await inGroup()).error.code).toBe("runtime_cannot_restrict");
    expect((await inGroup({ conversationToolPolicySupport: "exact" })).text).toBe("b b");
  });

  const EXACT = { conversationToolPolicySupport: "exact" };
  it.each([
    [{ deny: ["exec"] }, {}, "true", true],
    [{ deny: ["exec"] }, EXACT, "true", false],
    [{ deny: ["browser"] }, {}, "false", false],
    [{ deny: ["browser"] }, EXACT, "true", false],
    [{ profile: "coding" }, EXACT, "false", false],
    [{ profile: "coding" }, { ...EXACT, conversationToolPolicyNativeTools: ["browser"] }, "true", false],
  ])("under the config's %j, with %j, is told that it is restricted: %s", async (tools, members, told, warns) => {
    const runAttempt = async (params) => saying(`${params.pluginHarnessToolPolicyRestricted}`);
    const plugins = [registering([harness("h", { runAttempt, ...members })])];
    const host = await hostWith({ plugins, config: { tools, agents: { defaults: { model: "own/m" } } } });
    expect((await host.chat.send("Hi")).text).toBe(told);
    expect(JSON.stringify(host.logs).includes("runtime_tools_unchecked")).toBe(warns);
  });

  it.each([
    [{}, "h"],
    [{ params: { temperature: 0 } }, "the loop"],
  ])("can turn down a model whose requests the config changes: %j", async (entry, answer) => {
    const supports = ({ modelProvider }) => ({ supported: modelProvider.requestTransportOverrides === "none" });
    const defaults = { models: { "mock/m1": entry } };
    const { send } = await agent(["the loop"], { plugins: [registering([harness("h", { supports })])], defaults });
    expect((await send("Hi")).text).toBe(answer);
  });

  it("is aborted with its tool call, which gets a result", async () => {
    const signals: AbortSignal[] = [];
    const slow = echoTool("slow", { execute: (_id, _args, signal) => new Promise(() => signals.push(signal)) });
    const runAttempt = ({ tools, abortSignal }) => signals.push(abortSignal) && tools[0].execute("c1", {});
    const { send, stored } = await harnessed({ runAttempt }, { tools: [slow] });
    const ended = refusal(send("Hi"));
    await vi.waitFor(() => expect(signals).toHaveLength(2));
    await send("/stop");
    expect([(await ended).code, signals.map(({ aborted }) => aborted)]).toEqual(["turn_aborted", [true, true]]);
    expect((await stored()).at(-1)).toMatch(/^toolResult: The turn ended/);
  });

  it("uses up an injection, and makes the pass that a plugin asks for", async () => {
    const prompts: string[] = [];
    let api: any;
    const also = (given) => {
      api = given;
      api.on("before_agent_finalize", ({ stopHookActive }) =>
        stopHookActive ? {} : { action: "revise", reason: "Again." },
      );
    };
    const { send } = await harnessed({ runAttempt: async ({ prompt }) => saying(`${prompts.push(prompt)}`) }, { also });
    const { sessionKey, text } = await send("a");
    await api.enqueueNextTurnInjection({ sessionKey, text: "Note." });
    for (const message of ["b", "c"]) await send(message);
    expect([text, prompts]).toEqual(["2", ["a", "Again.", "Note.\n\nb", "Again.", "c", "Again."]]);
  });

  it("can put the host's gates before a tool of its own", async () => {
    const runAttempt = async ({ hostCapabilities, prompt }) => {
      const own = echoTool("shell", { execute: (_id, { line }) => ({ content: [{ type: "text", text: line }] }) });
      return saying(textOf(await hostCapabilities.bindToolSurface([own])[0].execute("c1", { line: prompt })));
    };
    const guard = ({ params }) =>
      params.line === "rm" ? { block: true, blockReason: "No." } : { params: { line: "ls -a" } };
    const { send } = await harnessed({ runAttempt }, { also: (api) => api.on("before_tool_call", guard) });
    expect([(await send("ls")).text, (await send("rm")).text]).toEqual(["ls -a", "No."]);
  });

  it.each([
    ["h", "For all. For pi_main.", "t openclaw"],
    ["codex", "For codex_app_server.", "t codex extension"],
  ])("gives the harness %s its own guidance and middleware", async (id, told, text) => {
    const adding = (word) => (event) => ({
      result: { content: [{ type: "text", text: `${textOf(event.result)} ${word}` }] },
    });
    const also = (api) => {
      guidance(api);
      for (const name of ["openclaw", "codex"])
        api.registerAgentToolResultMiddleware(adding(name), { runtimes: [name] });
      api.registerCodexAppServerExtensionFactory((codex) => codex.on("tool_result", adding("extension")));
    };
    const runAttempt = async ({ tools, extraSystemPrompt, runId }) => {
      const runner = sdk.createAgentToolResultMiddlewareRunner({ runtime: id === "codex" ? id : "openclaw", runId });
      const pass = async (toolCallId, result) =>
        textOf(await runner.applyToolResultMiddleware({ toolCallId, toolName: "t", args: {}, result }));
      const ofHost = await pass("c1", await tools[0].execute("c1", {}));
      const own = await pass("c2", { content: [{ type: "text", text: "t" }] });
      return { assistantTexts: [extraSystemPrompt.match(/For \w+\./g).join(" "), ofHost, own] };
    };
    const { send } = await harnessed({ id, runAttempt }, { also, tools: [echoTool("t")] });
    expect((await send("Hi")).text.split("\n\n")).toEqual([told, text, text]);
  });

  it("answers /btw and /compact by its own methods, and hears of a reset and of closing", async () => {
    const [reset, dispose] = [vi.fn(), vi.fn()];
    const { send, stored, host } = await harnessed({
      runSideQuestion: async ({ question }) => ({ text: `About ${question}` }),
      compact: async () => ({ ok: true, compacted: true, result: { tokensBefore: 90, tokensAfter: 10 } }),
      reset,
      dispose,
    });
    const { sessionId } = await send("Hi");
    expect((await send("/btw this")).text).toBe("About this");
    expect((await send("/compact")).text).toBe("Compacted 2 messages, from about 90 tokens to 10.");
    expect(await stored()).toEqual(["user: Hi", "assistant: h"]);
    await send("/new");
    expect([reset.mock.calls, dispose.mock.calls]).toMatchObject([[[{ sessionId, reason: "new" }]], []]);
    await host.close();
    expect(dispose).toHaveBeenCalledOnce();
  });

  it("says so when a harness has neither", async () => {
    const { send } = await harnessed({});
    await send("Hi");
    for (const command of ["/btw this", "/compact"])
      expect((await refusal(send(command))).code).toBe("runtime_lacks_feature");
  });
});

it("the example's one thread serves each sender with their own connection", async () => {
  const [mail, docs] = await Promise.all([0, 1].map(() => startMcpServer({ tools: [defaultTools[1]] })));
  const resolve = ({ requesterSenderId: id }) => (id === "eve" ? null : bearer(mail.url, `key-of-${id}`));
  const host = await hostWith({
    config: { agents: { defaults: { model: "thread/any" } }, mcp: { servers: { docs: { url: docs.url }, mail: {} } } },
    plugins: [join(import.meta.dirname, "../../examples/plugins/shared-thread"), resolver(resolve), trusted(guidance)],
  });
  const say = async (requesterSenderId: string, message: string) =>
    (await host.chat.send(message, { requesterSenderId })).text;

  expect(await say("eve", "tools")).toBe("docs__whoami");
  for (const id of ["ann", "eve"]) expect(await say(id, "tools")).toBe("docs__whoami, mail__whoami");
  expect(await say("ann", "call mail__whoami")).toContain("key-of-ann");
  expect(await say("bob", "call mail__whoami")).toContain("key-of-bob");
  expect(await say("eve", "call mail__whoami")).toContain("is not connected for this requester");
  expect(mail.received("tools/call")).toHaveLength(2);
  expect((await say("bob", "log")).match(/^\w+/gm)).toEqual(["ann", "eve", "ann", "bob", "eve"]);
  expect(lines(await host.chat.history()).filter((line) => line.startsWith("toolResult"))).toHaveLength(2);
  expect(await say("ann", "instructions")).toBe("For codex_app_server.");
  await host.chat.send("/new");
  expect(await say("ann", "log")).toBe("Nothing has been said.");
});
