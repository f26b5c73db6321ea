import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { bearer, route, serve, serveOnTestClock, signal, TOKEN, withRoutes } from "../http/support.js";
import { refusal } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";

const gateway = { http: { endpoints: { chatCompletions: { enabled: true, images: { maxBytes: 100 } } } } };
const user = (content: any) => ({ role: "user", content });
const imagePart = (url: string) => ({ type: "image_url", image_url: { url } });
const png = imagePart("data:image/png;base64,aGVsbG8=");

const start = async (script: Script, open: (options: any) => Promise<any> = serve) => {
  const model = await scriptedModel(script);
  const agents = { ...model.config.agents, entries: { main: {}, ops: { model: "mock/ops" } } };
  const served = await open({ config: { ...model.config, agents, gateway } });
  const client = new OpenAI({ baseURL: `${served.url}/v1`, apiKey: TOKEN });
  const create = (body: any = {}, options?: any): Promise<any> =>
    client.chat.completions.create({ model: "openclaw", messages: [user("Hi")], ...body }, options);
  /** What the model was sent, without the system prompt. */
  const sent = (index: number) => model.requests[index].messages.slice(1).map(({ content }) => content);
  return { ...served, model, client, create, sent };
};

const textOf = async (stream: AsyncIterable<any>, onText = () => {}) => {
  let text = "";
  for await (const { choices } of stream) {
    text += choices[0]?.delta.content ?? "";
    if (text) onText();
  }
  return text;
};

describe("while it is off", () => {
  it("the 404 says how to turn it on", async () => {
    const { get } = await serve();
    expect(await get("/v1/models", bearer(TOKEN))).toMatch(/^404 .*chatCompletions\.enabled/);
  });

  it("a plugin may have its paths", async () => {
    const { get } = await serve({ plugins: [withRoutes("own", route("/v1/models"))] });
    expect(await get("/v1/models")).toBe("200 /v1/models");
  });
});

it("needs the gateway's token", async () => {
  const { send, model } = await start([]);
  const body = JSON.stringify({ messages: [user("Hi")] });
  expect(await send("POST", "/v1/chat/completions", bearer("wrong"), body)).toMatchObject({ status: 401 });
  expect(await send("GET", "/v1/models")).toMatchObject({ status: 401 });
  expect(await send("GET", "/v1/chat/completions", bearer(TOKEN))).toMatchObject({ status: 405 });
  expect(model.requests).toEqual([]);
});

it("lists agents as models", async () => {
  const { client } = await start([]);
  const ids = (await client.models.list()).data.map(({ id }) => id);
  expect(ids).toEqual(["openclaw", "openclaw/default", "openclaw/main", "openclaw/ops"]);
  expect(await client.models.retrieve("openclaw/ops")).toMatchObject({ id: "openclaw/ops", object: "model" });
  expect(await refusal(client.models.retrieve("other"))).toMatchObject({ status: 404, code: "model_not_found" });
});

const withTool = [{ text: "Looking.", toolCalls: [{ name: "echo" }] }, { text: ["Fo", "und"] }];
const usage = { prompt_tokens: 20, completion_tokens: 10, total_tokens: 30 };

it("answers after the agent's tools have run, with the usage of all its model calls", async () => {
  const { create } = await start(withTool);
  expect(await create()).toMatchObject({
    object: "chat.completion",
    model: "openclaw",
    choices: [{ message: { role: "assistant", content: "Found" }, finish_reason: "stop" }],
    usage,
  });
});

it("streams what the official client can put together", async () => {
  const { client } = await start(withTool);
  const body = { model: "openclaw", messages: [user("Hi")], stream_options: { include_usage: true } };
  expect(await client.chat.completions.stream(body).finalChatCompletion()).toMatchObject({
    choices: [{ message: { role: "assistant", content: "Looking.\n\nFound" }, finish_reason: "stop" }],
    usage,
  });
});

it("passes on system messages, history, images and limits", async () => {
  const { create, model, sent } = await start([{ text: "Lon", cut: true }]);
  const messages = [
    { role: "developer", content: "Speak French." },
    user("One"),
    { role: "assistant", content: "Two" },
    user([png]),
  ];
  const answer = await create({ messages, max_completion_tokens: 7, temperature: 0, top_p: null, tools: [] });
  expect(answer.choices[0].finish_reason).toBe("length");
  expect(model.requests[0]).toMatchObject({ max_tokens: 7, temperature: 0 });
  expect(model.requests[0].messages[0].content).toContain("Speak French.");
  expect(sent(0)).toEqual(["One", "Two", [png]]);
});

it.each([
  ["no session without a user", [{}], [{}], 1],
  ["a session for a user", [{ user: "ann" }], [{ user: "ann" }], 3],
  ["two for users that differ in case", [{ user: "ann" }], [{ user: "Ann" }], 1],
  ["a session for a header", ...Array(2).fill([{}, { headers: { "x-openclaw-session-key": "k" } }]), 3],
  [
    "no doubled history",
    [{ user: "a" }],
    [{ user: "a", messages: [user("Hi"), { role: "assistant", content: "Ok" }, user("So")] }],
    3,
  ],
])("keeps %s", async (_, first: any, second: any, length) => {
  const { create, sent } = await start(() => "Ok");
  await create(...first);
  await create(...second);
  expect(sent(1)).toHaveLength(length);
});

it("chooses the agent by model, and its model by header", async () => {
  const { create, model } = await start(() => "Ok");
  await create({ model: "openclaw/ops" });
  await create({}, { headers: { "x-openclaw-agent-id": "ops" } });
  await create({}, { headers: { "x-openclaw-model": "mock/other" } });
  expect(model.requests.map((request) => request.model)).toEqual(["ops", "ops", "other"]);
});

it("refuses bad requests, naming the field", async () => {
  const { create, model } = await start([]);
  const url = "messages[0].content[0].image_url.url";
  const images = [
    `${model.baseUrl}/a.png`,
    "data:image/svg+xml;base64,aGk=",
    "data:image/png;base64,?",
    `data:image/png;base64,${"a".repeat(200)}`,
  ];
  for (const [body, param, headers] of [
    [{ model: "gpt-4o" }, "model"],
    [{ model: "openclaw/nobody" }, "model"],
    [{ messages: [] }, "messages"],
    [{ messages: [null] }, "messages[0]"],
    [{ messages: [user(" ")] }, "messages"],
    [{ messages: [user("Hi"), { role: "assistant", content: "Ok" }] }, "messages"],
    [{ messages: [user(Array(9).fill(png))] }, "messages"],
    ...images.map((image) => [{ messages: [user([imagePart(image)])] }, url]),
    [{ tools: [{ type: "function", function: { name: "f" } }] }, "tools"],
    [{ n: 2 }, "n"],
    [{ temperature: 3, stream: true }, "temperature"],
    [{}, "x-openclaw-session-key", { "x-openclaw-session-key": "agent:main:cron:1" }],
  ]) {
    expect(await refusal(create(body, { headers }))).toMatchObject({
      status: 400,
      type: "invalid_request_error",
      param,
    });
  }
  expect(await refusal(create({ messages: [user("x".repeat(21 * 1024 * 1024))] }))).toMatchObject({ status: 413 });
  expect(model.requests).toEqual([]);
});

it.each([false, true])(
  "tells a model's failure by its status, and the client runs no second turn (stream: %s)",
  async (stream) => {
    const { create, model } = await start(() => ({ status: 401 }));
    expect(await refusal(create({ stream }))).toMatchObject({ status: 502, code: "model_auth_failed" });
    expect(model.requests).toHaveLength(1);
  },
);

it("tells a failure inside a stream that has begun", async () => {
  const { create } = await start([{ text: "Hal", end: "reset" }]);
  expect(await refusal(textOf(await create({ stream: true })))).toMatchObject({ code: "model_answer_broken" });
});

it.each([false, true])("aborts the turn when the client hangs up (stream: %s)", async (stream) => {
  const { create, model } = await start([signal().fired, "Again"]);
  const controller = new AbortController();
  const asking = refusal(create({ stream, user: "ann" }, { signal: controller.signal }));
  await model.request(1);
  controller.abort();
  await Promise.all([asking, model.heads[0]?.closed]);
  expect((await create({ user: "ann" })).choices[0].message.content).toBe("Again");
});

it("begins a silent stream, to keep it alive", async () => {
  const answer = signal();
  const { create, model, pass } = await start([answer.fired], serveOnTestClock);
  const opening = create({ stream: true });
  await model.request(1);
  await pass(15_000);
  const stream = await opening;
  answer.fire("Late");
  expect(await textOf(stream)).toBe("Late");
});

it("lets a stream finish while the gateway closes", async () => {
  const [held, heard] = [signal(), signal()];
  const { create, close, get } = await start([{ text: "Whole", hold: held.fired }], serveOnTestClock);
  const stream = await create({ stream: true });
  const chunks: any[] = [];
  const reading = (async () => {
    for await (const chunk of stream) heard.fire(chunks.push(chunk));
  })();
  await heard.fired;
  const closing = close();
  await get("/health").catch(() => {});
  held.fire();
  await Promise.all([reading, closing]);
  expect(chunks.at(-1).choices[0].finish_reason).toBe("stop");
});
