import { describe, expect, it } from "vitest";
import { signal, TOKEN } from "../protocol/support.js";
import { echoTool, inline } from "../support/host.js";
import { chatting, commands, never, textIn } from "./support.js";

const PNG = "iVBORw0KGgoAAAANSUhEUg==";
const echo = () => inline("lab", (api) => api.registerTool(echoTool("echo")));

it("chat.inject leaves an admin's note for clients, and not for the model", async () => {
  const { client, model } = await chatting(() => "ok", [], { gateway: { remote: { token: "hush-hush" } } });
  const [user, writer] = [await client(), await client({ scopes: ["operator.write"] })];
  const note = { sessionKey: "main", message: "Deployed with hush-hush.", label: "CI" };
  expect((await user.call("chat.inject", note)).error.message).toContain("session not found");
  await user.ask("hi");
  expect((await writer.call("chat.inject", note)).error.message).toBe("missing scope: operator.admin");
  const { messageId } = (await user.call("chat.inject", note)).payload;
  const event = await writer.ended(`inject-${messageId}`);
  const text = "[CI]\n\nDeployed with ***.";
  expect([event.state, event.sessionKey, textIn(event)]).toEqual(["final", "agent:main:main", text]);
  const { messages } = (await user.call("chat.history", { sessionKey: "main" })).payload;
  expect(messages.at(-1)).toMatchObject({ role: "assistant", content: [{ text }] });
  await user.ask("again");
  expect(JSON.stringify(model.requests[1])).not.toContain("Deployed");
});

it("agents.list gives the config's agents, or the main one", async () => {
  const list = async (config = {}) => {
    const reader = await (await chatting([], [], config)).client({ scopes: ["operator.read"] });
    return (await reader.call("agents.list")).payload;
  };
  const workspace = expect.stringContaining("workspace");
  expect(await list()).toEqual({
    defaultId: "main",
    mainKey: "main",
    scope: "per-sender",
    agents: [{ id: "main", workspace, model: { primary: expect.stringMatching(/\/m1$/) } }],
  });
  const model = { primary: "a/big", fallbacks: ["b/small"] };
  const entries = {
    home: { name: "Home" },
    ops: { default: true, model, identity: { name: "Otto", emoji: "🔧", x: 1 } },
  };
  const { defaultId, agents } = await list({ agents: { entries } });
  expect([defaultId, ...agents]).toEqual([
    "ops",
    { id: "home", name: "Home", workspace },
    { id: "ops", name: "Otto", identity: { name: "Otto", emoji: "🔧" }, workspace, model },
  ]);
});

describe("chat.send", () => {
  it("acknowledges, streams and ends, and does not run a key twice", async () => {
    const finish = signal();
    const { client, model } = await chatting([{ text: ["Hel", "lo"], hold: finish }]);
    const user = await client();
    const send = async () => (await user.send("hi", { idempotencyKey: "k" })).payload;
    expect(await send()).toEqual({ runId: "k", status: "started" });
    expect((await user.event("chat")).payload).toMatchObject({ state: "delta", deltaText: "Hel", agentId: "main" });
    expect((await send()).status).toBe("in_flight");
    finish.resolve();
    const last = await user.ended("k");
    expect([last.state, last.sessionKey, textIn(last)]).toEqual(["final", "agent:main:main", "Hello"]);
    expect([(await send()).status, model.requests.length]).toEqual(["ok", 1]);
  });

  it("acknowledges a command before its one final event", async () => {
    const user = await (await chatting([], [commands({ ping: () => ({ text: "pong" }) })])).client();
    user.socket.send(
      JSON.stringify({ type: "req", id: "x", method: "sessions.send", params: { key: "main", message: "/ping" } }),
    );
    const { payload } = await user.next();
    expect(payload.status).toBe("started");
    expect(textIn(await user.ended(payload.runId))).toBe("pong");
  });

  it("tells a model's failure, and shows nothing of a silence", async () => {
    const user = await (await chatting([{ status: 400 }, { text: ["NO", "_REPLY"] }, "HEARTBEAT_OK"])).client();
    expect(await user.ask("one")).toMatchObject({ state: "error", errorMessage: expect.stringContaining("Scripted") });
    for (const text of ["two", "three"]) expect(await user.ask(text)).not.toHaveProperty("message");
    expect(user.heard("chat")).toEqual([]);
  });

  it("gives images to the model under their true type, and leaves their data out of the history", async () => {
    const { client, model } = await chatting(["seen"]);
    const user = await client();
    await user.ask("", { attachments: [{ mimeType: "image/jpeg", content: `data:image/jpeg;base64,${PNG}` }] });
    expect(JSON.stringify(model.requests[0])).toContain(`data:image/png;base64,${PNG}`);
    const { messages } = (await user.call("chat.history", { sessionKey: "main" })).payload;
    expect(messages[0].content).toMatchObject([{ type: "image", omitted: true }]);
  });

  it.each([
    [{ attachments: [{ content: "not base64!" }] }, "base64"],
    [{ attachments: [{ content: btoa("%PDF-1.7 and so on") }] }, "PNG"],
    [{ message: " " }, "empty"],
    [{ thinking: "hard" }, "thinking"],
    [{ idempotencyKey: undefined }, "idempotencyKey"],
  ])("refuses %j", async (params, word) => {
    const { error } = await (await (await chatting([])).client()).send("hi", params);
    expect(error).toMatchObject({ code: "INVALID_REQUEST", message: expect.stringContaining(word) });
  });
});

describe("events", () => {
  it("of tools go only to readers with the cap, and hold no secret", async () => {
    const { client } = await chatting([{ toolCalls: [{ name: "echo", arguments: { key: TOKEN } }] }, "done"], [echo()]);
    const [user, plain, stranger] = [
      await client({ caps: ["tool-events"] }),
      await client(),
      await client({ scopes: [] }),
    ];
    await user.ask("go");
    await plain.ended("k1");
    await stranger.call("health");
    const tools = ({ heard }) => heard("agent").filter(({ stream }) => stream === "tool");
    expect(tools(user).map(({ data }) => data.phase)).toEqual(["start", "result"]);
    expect(JSON.stringify([user.frames, await user.call("chat.history", { sessionKey: "main" })])).not.toContain(TOKEN);
    expect([tools(plain), stranger.frames]).toEqual([[], []]);
  });

  it("lose no text when deltas are merged, and mark each further answer", async () => {
    const words = Array.from({ length: 2_000 }, (_, index) => `w${index} `);
    const script = [{ text: words, toolCalls: [{ name: "echo", arguments: {} }] }, { text: ["a", "b"] }];
    const user = await (await chatting(script, [echo()])).client();
    await user.ask("go");
    const deltas = user.heard("chat");
    expect(deltas.map(({ deltaText }) => deltaText)).toEqual([words[0], words.slice(1).join(""), "a", "b"]);
    expect(deltas.map(({ replace }) => replace)).toEqual([undefined, undefined, true, undefined]);
  });

  it("hold no part of a known secret, though it is split over deltas, and lose nothing that only began like one", async () => {
    const [start, rest, finish] = [TOKEN.slice(0, 5), TOKEN.slice(5), signal()];
    const { client, pass } = await chatting([
      { thinking: `Tell ${TOKEN}`, text: [`It is ${start}`, rest, `, not ${start}`], hold: finish },
    ]);
    const user = await client();
    await user.send("go");
    expect(textIn((await user.event("chat")).payload)).toBe("It is ");
    await pass(50);
    finish.resolve();
    expect(textIn(await user.ended("k1"))).toBe(`It is ***, not ${start}`);
    const later = user.heard("chat").map(({ deltaText }) => deltaText);
    expect(later.join("")).toBe(`***, not ${start}`);
    expect(JSON.stringify(user.frames)).not.toContain(rest);
  });

  it("bring held text once its time has come, though the model has paused", async () => {
    const { client, pass } = await chatting([{ text: ["a", "b"], hold: never }]);
    const user = await client();
    await user.send("go");
    await user.event("chat");
    await pass(50);
    expect(textIn((await user.event("chat")).payload)).toBe("ab");
  });
});

describe("agent", () => {
  const params = { message: "/help", idempotencyKey: "run" };

  it("answers twice under one id, and takes a command for the model's", async () => {
    const user = await (await chatting(["hello"])).client();
    const first = await user.call("agent", params);
    expect(first.payload).toMatchObject({ runId: "run", status: "accepted", sessionKey: "agent:main:main" });
    const { payload } = await user.next(({ id }) => id === first.id);
    expect(payload).toMatchObject({ status: "ok", result: { payloads: [{ text: "hello", mediaUrl: null }] } });
    expect((await user.call("agent", params)).payload).toEqual(payload);
    expect((await user.call("agent.wait", { runId: "run" })).payload).toMatchObject({
      terminalReply: { text: "hello" },
    });
  });

  it("masks a known secret in each of its answers, and in agent.wait's", async () => {
    const user = await (await chatting([`It is ${TOKEN}`])).client();
    const first = await user.call("agent", params);
    const answers = [
      await user.next(({ id }) => id === first.id),
      await user.call("agent", params),
      await user.call("agent.wait", { runId: "run" }),
    ].map((answer) => JSON.stringify(answer));
    for (const answer of answers) expect(answer).toContain("It is ***");
    expect(answers.join()).not.toContain(TOKEN);
  });

  it("fails in its second answer, and finds a session by its id", async () => {
    const { client, say } = await chatting(["one", { status: 400 }]);
    const { sessionId } = await say("hi", { sessionKey: "work" });
    const user = await client();
    const first = await user.call("agent", { ...params, sessionId });
    expect(first.payload.sessionKey).toBe("agent:main:work");
    expect(await user.next(({ id }) => id === first.id)).toMatchObject({ ok: false, error: { code: "UNAVAILABLE" } });
  });

  it("keeps turns from a reader, and the choice of model for an admin", async () => {
    const { client } = await chatting([]);
    const missing = async (scope, more) =>
      (await (await client({ scopes: [scope] })).call("agent", { ...params, ...more })).error.details.missingScope;
    expect(await missing("operator.read", {})).toBe("operator.write");
    expect(await missing("operator.write", { model: "mock/m2" })).toBe("operator.admin");
  });
});

it("lets a client abort a turn, and wait for it, while the gateway drains", async () => {
  const { client, model, close } = await chatting([{ text: "so far", hold: never }]);
  const user = await client();
  await user.send("go");
  await model.request(1);
  const closed = close();
  await expect.poll(async () => (await user.call("commands.list")).ok).toBe(false);
  const waited = user.call("agent.wait", { runId: "k1" });
  expect((await user.call("chat.abort", { sessionKey: "other" })).payload.aborted).toBe(false);
  expect((await user.call("chat.abort", { sessionKey: "main" })).payload).toEqual({
    ok: true,
    aborted: true,
    runIds: ["k1"],
  });
  expect((await waited).payload).toMatchObject({ status: "error", error: "aborted" });
  expect((await user.ended("k1")).state).toBe("aborted");
  await closed;
});

it("pages a history from its end, past a message that is too large", async () => {
  const { client, say } = await chatting(["a1", "x".repeat(5_000), "a3"]);
  for (const text of ["q1", "q2", "q3"]) await say(text);
  const user = await client();
  const pages: string[][] = [];
  for (let offset = 0; offset !== undefined; ) {
    const { payload } = await user.call("chat.history", { sessionKey: "main", limit: 3, maxBytes: 2_000, offset });
    pages.push(payload.messages.map((message) => textIn({ message }).slice(0, 5)));
    offset = payload.nextOffset;
  }
  expect(pages).toEqual([["q3", "a3"], ["[This"], ["q1", "a1", "q2"]]);
});

it("shows commands in their places in every page of a history, and never to the model", async () => {
  const { client, say, model } = await chatting(
    ["a1", "a2"],
    [commands({ ping: () => ({ text: "pong" }), mute: () => ({}) })],
  );
  for (const text of ["/help", "q1", "/mute", "/ping", "q2", "/mute"]) await say(text);
  await (await client({ scopes: ["operator.write"] })).ask("/new");
  const user = await client();
  const page = async (params = {}) => {
    const { messages } = (await user.call("chat.history", { sessionKey: "main", ...params })).payload;
    return messages.map((message) => textIn({ message }).slice(0, 5));
  };
  const all = ["/help", "/help", "q1", "a1", "/mute", "/ping", "pong", "q2", "a2", "/mute"];
  for (let end = 1; end <= all.length; end++) {
    for (let from = 0; from < end; from++) {
      expect(await page({ offset: all.length - end, limit: end - from })).toEqual(all.slice(from, end));
    }
  }
  expect(JSON.stringify(model.requests)).not.toMatch(/\/ping|pong|\/mute/);
  await say("/new");
  expect(await page()).toEqual(["/new", "A new"]);
});

it("refuses a mistyped agent on every way in, though the config names no agent", async () => {
  const config = { gateway: { auth: { token: TOKEN }, http: { endpoints: { chatCompletions: { enabled: true } } } } };
  const { client, model, port } = await chatting([], [], config);
  const user = await client();
  const answers = [
    await user.send("hi", { sessionKey: "agent:mian:main" }),
    await user.call("agent", { message: "hi", agentId: "mian", idempotencyKey: "a" }),
  ];
  for (const { error } of answers) expect(error.message).toContain("an agent that the config lacks; it has main");
  const { status } = await fetch(`http://127.0.0.1:${port}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify({ model: "openclaw/mian", messages: [{ role: "user", content: "hi" }] }),
  });
  expect([status, model.requests.length]).toEqual([400, 0]);
});

it("lets a session keep any thinking level that a message may have", async () => {
  const user = await (await chatting([])).client();
  await user.call("sessions.create", { key: "deep", thinkingLevel: "max" });
  expect((await user.call("chat.history", { sessionKey: "deep" })).payload.thinkingLevel).toBe("max");
});

it("lists commands, and refuses sessions.send for a session that is not there", async () => {
  const user = await (await chatting([], [commands({ mine: () => ({}) })])).client();
  expect((await user.call("commands.list")).payload.commands.at(-1)).toMatchObject({
    textAliases: ["/mine"],
    source: "plugin",
  });
  expect((await user.call("sessions.send", { key: "nope", message: "hi" })).error.message).toContain("not found");
  expect((await user.call("sessions.abort", { key: "main" })).payload.status).toBe("no-active-run");
});
