import { beforeAll, expect, it } from "vitest";
import { install } from "./corpus/install.js";
import published from "./corpus/plugins.json" with { type: "json" };
import { requireSandbox, visitInSandbox } from "./corpus/sandbox.js";

const BACKEND = 18080;
const MODEL = "/model/chat/completions";

beforeAll(requireSandbox);

const saying = (message: object) => ({
  choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason: "stop" }],
});

/** One turn beside a published plugin. `bodiesOf` gives what a path of the mock was sent. */
const turnWith = async (plugin: any, replies: object, visit: object) => {
  const { result, requests } = await visitInSandbox(
    { ...plugin, path: await install(plugin) },
    { by: "turn", modelUrl: `http://127.0.0.1:${BACKEND}/model`, mocks: { [BACKEND]: replies }, ...visit },
  );
  const bodiesOf = (wanted: string) =>
    requests.filter(({ path }) => path === wanted).map(({ body }) => JSON.parse(body));
  return { result, bodiesOf };
};

it("graphiti serves as the context engine: its facts reach the model, and it ingests the turn", async () => {
  const [message, answer] = ["How many claws does my pet crab have?", "Your crab has two claws, as crabs do."];
  const replies = {
    "/healthcheck": { status: "healthy" },
    "/get-memory": { facts: [{ uuid: "f1", name: "HAS", fact: "The crab is called Pinch" }] },
    "/messages": { success: true },
    [MODEL]: saying({ content: answer }),
  };
  const { result, bodiesOf } = await turnWith(published.graphiti, replies, { message });
  expect(result.text).toBe(answer);
  expect(bodiesOf("/get-memory")).toMatchObject([{ messages: [{ content: message }] }]);
  expect(bodiesOf(MODEL)[0].messages[0]).toMatchObject({ content: expect.stringContaining("called Pinch") });
  expect(bodiesOf("/messages")).toHaveLength(1);
  for (const said of [message, answer]) expect(bodiesOf("/messages")[0].messages[0].content).toContain(said);
});

it("tokenjuice shortens the result of a tool named exec before a turn's model sees it", async () => {
  const output = Array.from({ length: 500 }, (_, index) => `src/file-${index}.ts`).join("\n");
  const call = { id: "call_1", type: "function", function: { name: "exec", arguments: '{"command":"find src"}' } };
  const { result, bodiesOf } = await turnWith(
    published.tokenjuice,
    { [MODEL]: { inTurn: [saying({ tool_calls: [call] }), saying({ content: "Many." })] } },
    {
      message: "Which files are there?",
      ownTools: { exec: { content: [{ type: "text", text: output }], details: { exitCode: 0 } } },
    },
  );
  expect(result.text).toBe("Many.");
  const { role, content } = bodiesOf(MODEL)[1].messages.at(-1);
  expect([role, content]).toEqual(["tool", expect.stringContaining("src/file-0.ts")]);
  expect(content.length).toBeLessThan(output.length / 2);
});
