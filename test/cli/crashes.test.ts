import { expect, it, onTestFinished } from "vitest";
import { createClient } from "../../src/adapters/rpc/public.js";
import { never } from "../hooks/support.js";
import { user } from "../support/cli.js";
import { scriptedModel } from "../support/model.js";
import { calling, lines } from "../turns/support.js";

const sessionKey = "agent:main:main";

const lab = {
  manifest: { contracts: { tools: ["stuck"] } },
  source: `export default (api) => {
    api.registerTool({ name: "stuck", parameters: { type: "object" }, execute: () => new Promise(() => console.error("tool began")) });
    api.registerGatewayMethod("lab.inject", ({ params }) => api.session.workflow.enqueueNextTurnInjection(params));
  };`,
};

/** Gateways, one after another, on one state folder. */
const crashing = async (script) => {
  const model = await scriptedModel(script);
  const operator = user({ lab }, model.config);
  const start = async () => {
    const running = operator.start("gateway run --port 0 --token T");
    const [, url] = await running.sees(/Listening on (\S+)\. /);
    const { call, close }: any = await createClient({ url, token: "T" });
    onTestFinished(close);
    const send = (message: string) => call("chat.send", { sessionKey, message, idempotencyKey: message });
    const wait = (runId: string) => call("agent.wait", { runId });
    return {
      sees: running.sees,
      send,
      wait,
      turn: (message: string) => send(message).then(() => wait(message)),
      inject: (text: string) => call("lab.inject", { sessionKey, text }),
      history: async () => lines((await call("chat.history", { sessionKey })).messages),
      kill: () => running.child.kill("SIGKILL") && running.ended,
    };
  };
  return { model, start };
};

it("loses no acknowledged message to kill -9, runs none twice, and gives an injection to one completed turn", async () => {
  const { model, start } = await crashing(["one", never(), "three", "four"]);
  const first = await start();
  await first.turn("first");
  expect(await first.inject("NOTE")).toMatchObject({ enqueued: true });
  await first.send("second");
  await model.request(2);
  await first.send("third");
  await first.kill();

  const next = await start();
  expect(await next.wait("second")).toMatchObject({ status: "error", error: expect.stringContaining("died") });
  expect(await next.wait("third")).toMatchObject({ status: "ok" });
  await next.send("first");
  await next.turn("fourth");
  expect(await next.history()).toEqual([
    ...["user: first", "assistant: one", "user: second"],
    ...["user: third", "assistant: three", "user: fourth", "assistant: four"],
  ]);
  expect(model.requests.map((request) => JSON.stringify(request).includes("NOTE"))).toEqual([false, true, true, false]);
});

it("leaves a transcript that the next turn can use, when it is killed in a tool call", async () => {
  const { model, start } = await crashing([calling("stuck"), "fine"]);
  const first = await start();
  await first.send("first");
  await first.sees(/tool began/);
  await first.kill();

  expect(await (await start()).turn("second")).toMatchObject({ status: "ok" });
  expect(lines(model.requests[1].messages)).toEqual([
    "user: first",
    "assistant: ",
    expect.stringMatching(/^tool: The turn ended before/),
    "user: second",
  ]);
});
