import { expect, it } from "vitest";
import * as llm from "../../src/adapters/plugin-sdk/llm.js";
import { parseModelRef } from "../../src/adapters/plugin-sdk/model-ref-parse.js";
import { fc } from "../support/property.js";

const cost = { input: 1, output: 2, cacheRead: 3, cacheWrite: 4 };
const model: any = { id: "m", provider: "p", api: "a", reasoning: true, input: ["text"], cost };

it("an event stream keeps events for its reader, and takes none after the last", async () => {
  const events = llm.createAssistantMessageEventStream();
  const message: any = { content: [] };
  events.push({ type: "start", partial: message });
  queueMicrotask(() => [1, 2].map(() => events.push({ type: "done", reason: "stop", message })));
  const types: string[] = [];
  for await (const { type } of events) types.push(type);
  expect([types, await events.result()]).toEqual([["start", "done"], message]);
});

it.each([
  ['{"a":"b', { a: "b" }],
  ['{"a":[1,2', { a: [1, 2] }],
  ['{"a":tr', { a: true }],
  ['{"a":1,"b', { a: 1 }],
  ['{"a":"x\ny\\q"}', { a: "x\ny\\q" }],
  ['{"a":{"b":"c\\', { a: { b: "c" } }],
  ["[1", {}],
])("reads the arguments %j as far as they go", (text, value) => expect(llm.parseStreamingJson(text)).toEqual(value));

it("no start of an object's JSON loses a member that was whole", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.nat(), (value, cut) => {
      const rest = JSON.stringify(value);
      expect(llm.parseStreamingJson(`{"first":1,"next":${rest.slice(0, cut % (rest.length + 1))}`).first).toBe(1);
    }),
  );
});

it("prices usage, and fits thinking to a model", () => {
  const usage: any = { input: 1e6, output: 1e6, cacheRead: 0, cacheWrite: 1e6, cost: {} };
  expect(llm.calculateCost(model, usage).total).toBe(7);
  const mapped = { ...model, thinkingLevelMap: { low: null, xhigh: "x" } };
  expect(["low", "max"].map((level) => llm.clampThinkingLevel(mapped, level))).toEqual(["medium", "xhigh"]);
  expect(llm.adjustMaxTokensForThinking(undefined, 5000, "high")).toEqual({ maxTokens: 5000, thinkingBudget: 3976 });
});

it("fits another model's history, and answers its open calls", () => {
  const content = [
    { type: "thinking", thinking: "t" },
    { type: "toolCall", id: "a|b", name: "n", arguments: {} },
  ];
  const history: any = [{ role: "assistant", model: "other", content }];
  expect(llm.transformMessages(history, model, (id) => id.replace("|", "_"))).toMatchObject([
    { content: [{ type: "text", text: "t" }, { id: "a_b" }] },
    { role: "toolResult", toolCallId: "a_b", isError: true },
  ]);
  expect(llm.sanitizeSurrogates("a\ud800b😀")).toBe("ab😀");
});

it("parses a model's name", () =>
  expect(["OpenAI/a/B", " x ", "/x", "x/"].map((name) => parseModelRef(name, "D"))).toEqual([
    { provider: "openai", model: "a/B" },
    { provider: "d", model: "x" },
    null,
    null,
  ]));
