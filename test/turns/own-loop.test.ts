import { expect, it } from "vitest";
import { never } from "../hooks/support.js";
import { echoTool, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { lines, trusted } from "./support.js";

const model = { provider: "mine", id: "m" };

it("gives an application a run's prompt and tools, and tells plugins of its loop", async () => {
  const heard: any[] = [];
  const plugin = trusted((api) => {
    api.registerTool(echoTool("t"));
    api.on("before_model_resolve", () => ({ modelOverride: "better" }));
    api.on("before_prompt_build", ({ messages }) => ({
      prependContext: `${messages.length} before`,
      appendSystemContext: "more",
    }));
    api.on("before_tool_call", ({ params }, { runId }) => ({
      block: params.stop,
      blockReason: "No.",
      params: { runId },
    }));
    api.on("before_agent_finalize", ({ lastAssistantMessage: text }) => ({
      action: "revise",
      reason: text === "draft" ? "again" : "",
    }));
    for (const name of ["llm_input", "model_call_ended", "agent_end", "llm_output"])
      api.on(name, (event) => void heard.push({ name, ...event }));
  });
  const host = await hostWith({ plugins: [plugin] });
  const run = await host.runs.open({
    prompt: "hi",
    model,
    systemPrompt: "Mine.",
    messages: [{ role: "user", content: "old" }],
  });
  expect(run).toMatchObject({
    model: { provider: "mine", id: "better" },
    prompt: "1 before\n\nhi",
    systemPrompt: "Mine.\n\nmore",
    tools: [{ name: "t" }],
  });

  expect(await refusal(run.modelCall(() => Promise.reject("down")))).toBe("down");
  expect(await run.modelCall(async () => 5)).toBe(5);
  expect((await run.callTool("t", {})).details).toEqual({ runId: run.runId });
  expect(await run.callTool("t", { stop: true })).toMatchObject({ isError: true, content: [{ text: "No." }] });
  expect([await run.review("draft"), await run.review("final")]).toEqual(["again", undefined]);
  await run.end({ text: "final", usage: { input: 3, output: 2 } });
  await run.end({ text: "twice" });

  expect(heard).toMatchObject([
    { name: "llm_input", model: "better" },
    { name: "model_call_ended", outcome: "error" },
    { name: "model_call_ended", outcome: "completed" },
    { name: "agent_end", success: true },
    { name: "llm_output", assistantTexts: ["final"], usage: { total: 5 } },
  ]);
  expect(lines(heard[3].messages)).toEqual(["user: old", "user: hi", "assistant: final"]);
  expect((await refusal(run.callTool("t"))).message).toBe("The run has ended.");
  expect(await host.chat.history()).toEqual([]);
});

it("frees the session after a block, a plugin's own reply, an error and a disposal", async () => {
  const plugin = trusted((api) => {
    api.on("before_agent_reply", ({ cleanedBody }) => ({ handled: cleanedBody === "ping", reply: { text: "pong" } }));
    api.on("before_agent_run", ({ prompt }) => (prompt === "bad" ? { outcome: "block", reason: "r" } : undefined));
  });
  const { runs } = await hostWith({ plugins: [plugin] });
  expect((await refusal(runs.open({ prompt: "bad", model }))).code).toBe("turn_blocked");
  const answered = await runs.open({ prompt: "ping", model });
  expect(answered).toMatchObject({ reply: { text: "pong" }, tools: [] });
  await answered.end({ error: new Error("lost") });
  await (await runs.open({ prompt: "hi", model }))[Symbol.asyncDispose]();
  await (await runs.open({ prompt: "hi", model })).end();
  expect((await refusal(runs.open({ prompt: "hi" }))).message).toContain("options.model");
});

it("keeps an injection until a run has ended well", async () => {
  let api;
  const { runs } = await hostWith({ plugins: [trusted((given) => (api = given))] });
  const promptOf = async (ending = {}) => {
    const run = await runs.open({ prompt: "hi", model });
    await run.end(ending);
    return run.prompt;
  };
  await promptOf();
  await api.enqueueNextTurnInjection({ sessionKey: "agent:main:main", text: "note" });
  expect([await promptOf({ error: "down" }), await promptOf(), await promptOf()]).toEqual([
    "note\n\nhi",
    "note\n\nhi",
    "hi",
  ]);
});

it("lets an open run go on while the host closes, and ends it with the drain", async () => {
  const tools = [echoTool("t"), echoTool("stuck", { execute: never })];
  const patient = await hostWith({ tools });
  const run = await patient.runs.open({ prompt: "hi", model });
  const closing = patient.close();
  expect((await run.callTool("t")).isError).toBeUndefined();
  await run.end();
  await closing;

  const hasty = await hostWith({ tools, config: { gateway: { drainTimeoutMs: 0 } } });
  const forgotten = await hasty.runs.open({ prompt: "hi", model });
  const waiting = refusal(hasty.runs.open({ prompt: "hi", model }));
  await hasty.close();
  expect([(await waiting).code, (await refusal(forgotten.callTool("t"))).code]).toEqual(["host_closed", "host_closed"]);
});
