import { describe, expect, it } from "vitest";
import { deferred, never, throws } from "../hooks/support.js";
import { echoTool, inline, refusal } from "../support/host.js";
import { agent, calling, trusted } from "./support.js";

describe("a tool call that goes wrong is told to the model, and the next turn works", () => {
  const cycle: any = {};
  cycle.self = cycle;
  const strict = { type: "object", required: ["n"] };

  it.each([
    ["it returns nothing", { execute: () => undefined }, calling("t"), /^tool: /],
    ["it returns a bare string", { execute: () => "bare" }, calling("t"), /^tool: bare$/],
    ["its text block has no text", { execute: () => ({ content: [{ type: "text" }] }) }, calling("t"), /^tool: /],
    [
      "its details are a cycle",
      { execute: () => ({ content: [{ type: "text", text: "ok" }], details: cycle }) },
      calling("t"),
      /^tool: ok$/,
    ],
    ["it throws", { execute: throws }, calling("t"), /"status": "error",\s+"tool": "t",\s+"error": "boom"/],
    ["it is blocked", {}, calling("t", { stop: true }), /^tool: Not that.$/],
    ["it does not exist", {}, calling("other"), /Tool not available: other/],
    [
      "its arguments break the schema",
      { parameters: strict, execute: throws },
      calling("t"),
      /Invalid arguments for t: args.n/,
    ],
    ["its arguments are not JSON", { execute: throws }, calling("t", '{"n": '), /Invalid arguments for t: /],
    [
      "its result would fill the context",
      { execute: () => `${"x".repeat(1e6)}END` },
      calling("t"),
      /^tool: x{1000,200000}\n\[… \d+ characters left out …\]\nx+END$/,
    ],
  ])("when %s", async (_name, members, call, told) => {
    const guard = inline("p", (api) =>
      api.on("before_tool_call", ({ params }) => ({ block: params.stop, blockReason: "Not that." })),
    );
    const { send, sent } = await agent([call, "one", "two"], { plugins: [guard], tools: [echoTool("t", members)] });
    await send("first");
    expect((await send("second")).text).toBe("two");
    expect(sent(2)[2]).toMatch(told);
    expect(sent(3).slice(2)).toEqual([sent(2)[2], "assistant: one", "user: second"]);
  });
});

it("stores a tool's details only while they are small", async () => {
  const { host, send } = await agent([calling("t", { s: "x" }), calling("t", { s: "x".repeat(8192) }), "done"], {
    tools: [echoTool("t")],
  });
  await send("hi");
  const details = (await host.chat.history()).flatMap((message) => message.details ?? []);
  expect(details).toEqual([{ s: "x" }, { persistedDetailsTruncated: true }]);
});

it("ends a turn whose model only ever calls tools, and one whose tools all ask for that", async () => {
  const tools = [echoTool("t"), echoTool("last", { execute: () => ({ content: [], terminate: true }) })];
  const { host, model, send } = await agent(({ messages }) => calling(messages.length > 8 ? "last" : "t"), {
    tools,
    defaults: { maxToolRounds: 2 },
  });
  expect((await refusal(send("hi"))).code).toBe("turn_tool_rounds");
  expect((await host.chat.history()).filter(({ role }) => role === "toolResult").map(({ isError }) => isError)).toEqual(
    [false, false, true],
  );
  expect(await send("go on")).toMatchObject({ stopReason: "toolUse", toolSummary: { tools: ["last"] } });
  expect(model.requests).toHaveLength(4);
});

it("fails with the model's error, tells agent_end, and leaves out the image that may have caused it", async () => {
  const ended = deferred();
  const { model, send, sent } = await agent([{ status: 400, body: { error: { message: "Bad image." } } }, "fine"], {
    plugins: [trusted((api) => api.on("agent_end", ended.resolve))],
  });
  const images = [{ type: "image", data: "AAAA", mimeType: "image/png" }];
  expect((await refusal(send("look", { images }))).message).toContain("Bad image.");
  expect(await ended.promise).toMatchObject({ success: false, error: expect.stringContaining("Bad image.") });
  expect((await send("again")).text).toBe("fine");
  expect(model.requests.map((request) => JSON.stringify(request).includes("AAAA"))).toEqual([true, false]);
  expect(sent(2).join()).toMatch(/look.*\[an image\].*again/s);
});

describe("aborting", () => {
  it("ends the model's request, and keeps the text that had come", async () => {
    const { host, model, send } = await agent([{ text: "So far", hold: never() }]);
    const controller = new AbortController();
    const onEvent = ({ stream }) => stream === "assistant" && controller.abort("enough");
    expect(await refusal(send("hi", { signal: controller.signal, onEvent }))).toBe("enough");
    await model.heads[0].closed;
    expect((await host.chat.history()).at(-1)).toMatchObject({ content: [{ text: "So far" }], stopReason: "aborted" });
  });

  it("aborts the tool, runs no later one, and gives each call a result", async () => {
    const controller = new AbortController();
    const signals: AbortSignal[] = [];
    const execute = (_id, _params, signal) => signals.push(signal) && (controller.abort() ?? never());
    const twice = {
      toolCalls: [
        { name: "t", arguments: {} },
        { name: "t", arguments: {} },
      ],
    };
    const { host, send } = await agent([twice], { tools: [echoTool("t", { execute })] });
    await refusal(send("hi", { signal: controller.signal }));
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    expect((await host.chat.history()).slice(2)).toMatchObject([
      { toolCallId: "call_1", isError: true },
      { toolCallId: "call_2", isError: true },
    ]);
  });

  it.each([
    ["a turn's time limit", { timeoutMs: 1 }, "turn_timeout"],
    ["the end of a drain", {}, "host_closed"],
  ])("is what %s does", async (_name, options, code) => {
    const { host, model, send } = await agent(never, { config: { gateway: { drainTimeoutMs: 0 } } });
    const failed = refusal(send("hi", options));
    if (code === "host_closed") await model.request(1).then(host.close);
    expect((await failed).code).toBe(code);
  });
});

it("runs a session's turns one at a time and in order, beside other sessions'", async () => {
  const held = deferred();
  const script = ({ messages }) => (JSON.stringify(messages.at(-1)).includes("m0") ? held.promise : "ok");
  const { model, send, stored } = await agent(script);
  const giveUp = new AbortController();
  const queued = [0, 1, 2, 3].map((n) =>
    send(`m${n}`, { signal: n === 2 ? giveUp.signal : undefined }).catch(() => {}),
  );
  await model.request(1);
  await send("elsewhere", { sessionKey: "other" });
  giveUp.abort();
  expect(model.requests).toHaveLength(2);
  held.resolve("late");
  await Promise.all(queued);
  expect(await stored()).toEqual([
    "user: m0",
    "assistant: late",
    "user: m1",
    "assistant: ok",
    "user: m3",
    "assistant: ok",
  ]);
});

it("lets a turn finish, tools and all, while the host closes", async () => {
  const held = deferred();
  const { host, model, send } = await agent([held.promise, "done"], { tools: [echoTool("t")] });
  const turn = send("hi");
  await model.request(1);
  const closing = host.close();
  expect((await refusal(send("too late"))).code).toBe("host_closed");
  held.resolve(calling("t"));
  expect(await turn).toMatchObject({ text: "done", toolSummary: { calls: 1, failures: 0 } });
  await closing;
});

it("refuses what cannot be a turn, and a queue past its limit", async () => {
  const { send } = await agent(never, { config: { gateway: { drainTimeoutMs: 0 } } });
  for (const args of [
    [" "],
    [5],
    ["hi", { sessionKey: "a\0b" }],
    ["hi", { runId: "x".repeat(513) }],
    ["hi", { images: [{}] }],
  ]) {
    expect((await refusal(send(...args))).code).toBe("request_invalid");
  }
  expect((await refusal(Promise.all(Array.from({ length: 101 }, () => send("hi"))))).code).toBe("turn_queue_full");
});
