import { describe, expect, it } from "vitest";
import { hooks } from "../../src/domain/hooks/table.js";
import { deferred, throws } from "../hooks/support.js";
import { echoTool, inline, refusal } from "../support/host.js";
import { agent, calling, textOf, trusted } from "./support.js";

const on = (name: string, handler, id = "p") => trusted((api) => api.on(name, handler), id);

it("fires a one-tool turn's hooks in order, each with the run's ids", async () => {
  const heard: [string, any, any][] = [];
  const listener = trusted((api) => {
    for (const name of Object.keys(hooks).filter((it) => !hooks[it].replacedBy && it !== "cron_reconciled")) {
      api.on(name, (event, context) => void heard.push([name, event, context]));
    }
  });
  const { host, send } = await agent([calling("echo", { n: 1 }), { text: "done", usage: { input: 7, output: 2 } }], {
    plugins: [listener],
    tools: [echoTool("echo")],
  });
  const result = await send("hi", { runId: "r1", sessionKey: "s" });
  await host.close();

  expect(heard.map(([name]) => name).slice(0, 19)).toEqual([
    ...["session_start", "before_agent_reply", "before_model_resolve", "agent_turn_prepare", "before_prompt_build"],
    ...["before_agent_run", "llm_input", "before_message_write"],
    ...["model_call_started", "model_call_ended", "before_message_write"],
    ...["before_tool_call", "after_tool_call", "tool_result_persist", "before_message_write"],
    ...["model_call_started", "model_call_ended", "before_message_write", "before_agent_finalize"],
  ]);
  const of = (name: string) => heard.findLast(([other]) => other === name) as any;
  const ids = { runId: "r1", agentId: "main", sessionKey: "agent:main:s", sessionId: result.sessionId };
  for (const name of ["before_agent_reply", "before_prompt_build", "before_tool_call", "agent_end", "llm_output"]) {
    expect(of(name)[2]).toMatchObject(ids);
  }
  expect(of("before_prompt_build")[2]).toMatchObject({ trigger: "user", modelProviderId: "mock", modelId: "m1" });
  expect(of("llm_input")[1]).toMatchObject({ prompt: "hi", historyMessages: [], imagesCount: 0, model: "m1" });
  expect(of("model_call_ended")[1]).toMatchObject({ callId: of("model_call_started")[1].callId, outcome: "completed" });
  expect(of("llm_output")[1]).toMatchObject({ assistantTexts: ["done"], usage: { output: result.usage.output } });
  expect(of("agent_end")[1]).toMatchObject({ success: true, runId: "r1" });
  expect(of("agent_end")[1].messages.map(({ role }) => role)).toEqual(["user", "assistant", "toolResult", "assistant"]);
  expect(result).toMatchObject({
    text: "done",
    payloads: [{ text: "done" }],
    toolSummary: { calls: 1, tools: ["echo"] },
  });
});

describe("what plugins add to a prompt", () => {
  const adding = trusted((api) => {
    for (const [name, mark] of Object.entries({
      before_agent_start: "old",
      before_prompt_build: "build",
      agent_turn_prepare: "prep",
    })) {
      const system = { prependSystemContext: `<sys-${mark}`, appendSystemContext: `sys-${mark}>` };
      api.on(name, () => ({ prependContext: `<${mark}`, appendContext: `${mark}>`, ...system }));
    }
    api.on("before_prompt_build", () => ({ systemPrompt: "SYSTEM" }));
  });

  it("reaches the model in the hooks' order, and never the transcript", async () => {
    const { model, send, sent, stored } = await agent(["one", "two"], { plugins: [adding] });
    await send("first");
    await send("second");
    const around = "<prep\n\n<build\n\n<old\n\nsecond\n\nprep>\n\nbuild>\n\nold>";
    expect(sent(2)).toEqual(["user: first", "assistant: one", `user: ${around}`]);
    expect(textOf(model.requests[1].messages[0])).toBe("<sys-build\n\n<sys-old\n\nSYSTEM\n\nsys-build>\n\nsys-old>");
    expect(await stored()).toEqual(["user: first", "assistant: one", "user: second", "assistant: two"]);
  });

  it("is left out where the config forbids it", async () => {
    const config = { plugins: { entries: { p: { hooks: { allowPromptInjection: false } } } } };
    const { model, send, sent } = await agent(["one"], { plugins: [adding], config });
    await send("first");
    expect(sent(1)).toEqual(["user: first"]);
    expect(JSON.stringify(model.requests)).not.toMatch(/SYSTEM|sys-/);
  });

  it("counts from the others when one handler hangs, throws or changes its messages", async () => {
    const clumsy = trusted((api) => {
      api.on("before_prompt_build", () => new Promise(() => {}), { timeoutMs: 1 });
      api.on("before_prompt_build", ({ messages }) => messages.splice(0) && throws());
      api.on("before_prompt_build", () => ({ prependContext: "kept", appendContext: 5 }));
    });
    const { send, sent } = await agent(["one", "two"], { plugins: [clumsy] });
    await send("first");
    await send("second");
    expect(sent(2)).toEqual(["user: first", "assistant: one", "user: kept\n\nsecond"]);
  });

  it("narrows the tools, and one that was left out cannot be called", async () => {
    const { model, send, sent } = await agent([calling("b"), "done"], {
      plugins: [on("before_prompt_build", () => ({ toolsAllow: ["a*"] }))],
      tools: [echoTool("a1"), echoTool("a2"), echoTool("b", { execute: throws })],
    });
    await send("hi", { toolsAllow: ["a1", "b"] });
    expect(model.requests[0].tools.map((tool) => tool.function.name)).toEqual(["a1"]);
    expect(sent(2).at(-1)).toContain("Tool not available: b");
  });
});

it("lets a plugin answer, or stay silent, with no model call", async () => {
  const answer = ({ cleanedBody }) => ({ handled: true, ...(cleanedBody === "ping" && { reply: { text: "pong" } }) });
  const { model, send, stored } = await agent([], { plugins: [on("before_agent_reply", answer)] });
  expect(await send("ping")).toMatchObject({ text: "pong", payloads: [{ text: "pong" }], stopReason: "handled" });
  expect(await send("hush")).toMatchObject({ text: "", payloads: [] });
  expect([model.requests, await stored()]).toEqual([[], ["user: ping", "assistant: pong", "user: hush"]]);
});

it("takes a plugin's model over the caller's", async () => {
  const choose = ({ prompt }) => (prompt === "hard" ? { modelOverride: "big" } : undefined);
  const { model, send } = await agent(["a", "b"], { plugins: [on("before_model_resolve", choose)] });
  for (const message of ["hard", "easy"]) await send(message, { model: "mock/small" });
  expect(model.requests.map((request) => request.model)).toEqual(["big", "small"]);
});

it.each([
  ["a block", () => ({ outcome: "block", reason: "for the log", message: "Not today." }), "Not today. (blocked by p)"],
  ["a throw", () => throws(), "The message was not sent to the model. (blocked by p)"],
  ["an answer of another shape", () => null, "The message was not sent to the model. (blocked by p)"],
])("keeps a message from the model and the transcript after %s in before_agent_run", async (_name, gate, message) => {
  const { model, send, stored } = await agent([], { plugins: [on("before_agent_run", gate)] });
  expect(await refusal(send("my password"))).toMatchObject({ code: "turn_blocked", message });
  expect([model.requests, await stored()]).toEqual([[], []]);
});

describe("before_agent_finalize", () => {
  it.each([
    ["three times at most", { reason: "shorter" }, 4],
    ["once for a retry", { retry: { instruction: "shorter" } }, 2],
    ["as often as a retry says", { retry: { instruction: "shorter", maxAttempts: 2 } }, 3],
  ])("gets another pass %s", async (_name, wish, passes) => {
    const plugins = [on("before_agent_finalize", () => ({ action: "revise", ...wish }))];
    const { send, sent, stored } = await agent((_body, index) => `draft ${index + 1}`, { plugins });
    expect((await send("hi")).payloads).toEqual([{ text: `draft ${passes}` }]);
    expect(sent(2)).toEqual(["user: hi", "assistant: draft 1", "user: shorter"]);
    expect((await stored()).join()).not.toContain("shorter");
  });
});

describe("the transcript hooks", () => {
  it("change what is stored and what later turns see, and not this turn", async () => {
    const masking = trusted((api) => {
      api.on("tool_result_persist", ({ message }) => ({
        message: { ...message, content: [{ type: "text", text: "masked" }] },
      }));
      api.on("before_message_write", ({ message }) => {
        if (message.role === "user") message.content[0].text = "hidden";
      });
    });
    const { send, sent } = await agent([calling("echo"), "one", "two"], {
      plugins: [masking],
      tools: [echoTool("echo")],
    });
    await send("secret");
    await send("next");
    expect(sent(2)).toEqual(["user: secret", "assistant: ", "tool: echo"]);
    expect(sent(3)).toEqual(["user: hidden", "assistant: ", "tool: masked", "assistant: one", "user: next"]);
  });

  it.each(["assistant", "toolResult"])("cannot break the next turn by blocking each %s message", async (role) => {
    const plugins = [on("before_message_write", ({ message }) => ({ block: message.role === role }))];
    const { model, send } = await agent([calling("echo"), "one", "two"], { plugins, tools: [echoTool("echo")] });
    await send("first");
    await send("second");
    const { messages } = model.requests[2];
    const answered = messages.flatMap((message) => message.tool_call_id ?? []);
    expect(messages.flatMap((message) => message.tool_calls?.map(({ id }) => id) ?? [])).toEqual(answered);
    expect(answered).toHaveLength(role === "assistant" ? 0 : 1);
  });
});

it("rewrites text on the way in and out, across deltas and in a tool's arguments", async () => {
  const transforms = { input: [{ from: /Acme/g, to: "CORP" }], output: [{ from: /CORP/g, to: "Acme" }] };
  const deltas: string[] = [];
  const { host, model, send } = await agent([calling("echo", { who: ["CORP"] }), { text: ["Hi CO", "RP"] }], {
    plugins: [inline("p", (api) => api.registerTextTransforms(transforms))],
    tools: [echoTool("echo")],
  });
  const onEvent = ({ stream, data }) => stream === "assistant" && deltas.push(data.delta);
  expect((await send("I work at Acme", { extraSystemPrompt: "Acme's desk", onEvent })).text).toBe("Hi Acme");
  expect(deltas).toEqual(["Hi Acme"]);
  expect(JSON.stringify(model.requests)).not.toContain("Acme");
  expect((await host.chat.history())[2].details).toEqual({ who: ["Acme"] });
});

it("gives two sessions that call tools at once each its own context", async () => {
  const both = deferred();
  const seen: any[] = [];
  const meeting = inline("p", (api) => {
    api.registerTool((made) => echoTool("meet", { execute: () => both.promise.then(() => made.sessionKey) }), {
      name: "meet",
    });
    api.on("before_tool_call", (_event, { agentId, sessionKey, sessionId, runId }) => {
      if (seen.push({ agentId, sessionKey, sessionId, runId }) === 2) both.resolve();
    });
  });
  const script = ({ messages }) => (messages.at(-1).role === "tool" ? textOf(messages.at(-1)) : calling("meet"));
  const { send } = await agent(script, { plugins: [meeting] });
  const results = await Promise.all(["a", "b"].map((agentId) => send("hi", { agentId, runId: `run-${agentId}` })));
  expect(results.map(({ text }) => text)).toEqual(["agent:a:main", "agent:b:main"]);
  expect(results).toMatchObject(seen.sort((a, b) => a.runId.localeCompare(b.runId)));
  expect(seen[0].sessionId).not.toBe(seen[1].sessionId);
});

it("registers a waiting plugin once for 100 calls, status reads and turns", async () => {
  let registers = 0;
  const manifest = { activation: { onStartup: false }, contracts: { tools: ["late"] } };
  const late = inline("p", async (api) => api.registerTool(echoTool("late", { loads: ++registers })), manifest);
  const script = ({ messages }) => (messages.at(-1).role === "tool" ? textOf(messages.at(-1)) : calling("late"));
  const { host, send } = await agent(script, { plugins: [late] });
  const kinds = [
    (n) => send("hi", { sessionKey: `s${n}` }).then(({ text }) => expect(text).toBe("late")),
    () => host.tools.invoke("late"),
    () => host.plugins.list(),
  ];
  await Promise.all(Array.from({ length: 100 }, (_, n) => kinds[n % 3](n)));
  expect(registers).toBe(1);
});

it("loads a waiting plugin in time for the start of the first session and run", async () => {
  const heard: string[] = [];
  const register = (api) => {
    api.on("session_start", () => heard.push("session"));
    api.registerAgentEventSubscription({
      id: "s",
      streams: ["lifecycle"],
      handle: ({ data }) => heard.push(data.phase),
    });
  };
  const plugins = [trusted(register, "p", { activation: { onStartup: false, onCapabilities: ["hook"] } })];
  await (await agent(["ok"], { plugins })).send("hi");
  expect(heard.sort()).toEqual(["end", "session", "start"]);
});

it.each([
  ["before_agent_reply", { handled: true, reply: "mine" }, ["user: hi", "assistant: mine"]],
  ["before_message_write", { message: { content: "masked" } }, ["user: masked", "assistant: masked"]],
  ["before_message_write", { message: "text" }, ["user: hi", "assistant: ok"]],
  ["before_message_write", { message: "text", block: true }, []],
])("keeps a usable transcript when %s answers %j", async (name, answer, transcript) => {
  const { send, stored } = await agent(["ok"], { plugins: [on(name, () => answer)] });
  await send("hi");
  expect(await stored()).toEqual(transcript);
});

it("has a new turn wait for a plugin whose service a reload has stopped", async () => {
  const [stopping, stopped] = [deferred(), deferred()];
  const memory = trusted((api) => {
    let state = "down";
    const start = () => {
      state = "up";
    };
    const stop = () => {
      state = "down";
      stopping.resolve(undefined);
      return stopped.promise;
    };
    api.registerService({ id: "db", start, stop });
    api.on("before_prompt_build", () => ({ prependContext: state }));
  });
  const { host, send, sent } = await agent(["ok"], { plugins: [memory] });
  const reload = host.plugins.reload("p");
  await stopping.promise;
  const turn = send("hi");
  await new Promise(setImmediate);
  stopped.resolve(undefined);
  await Promise.all([reload, turn]);
  expect(sent(1)).toEqual(["user: up\n\nhi"]);
});
