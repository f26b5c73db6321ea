import { expect, it } from "vitest";
import { signal } from "../protocol/support.js";
import { echoTool, inline } from "../support/host.js";
import { calling, trusted } from "../turns/support.js";
import { bench, KEY } from "./support.js";

it("puts injections around one turn's prompt, oldest first, and never in the transcript", async () => {
  const { inject, turn, sent, ask } = await bench();
  expect(await inject(" FIRST ", { sessionKey: "s" })).toEqual({
    enqueued: true,
    id: expect.any(String),
    sessionKey: KEY,
  });
  await inject("LAST", { placement: "append_context" });
  await inject("SECOND");
  await turn("question");
  await turn();
  expect(sent(1)).toMatch(/FIRST.*SECOND.*question.*LAST/);
  expect(sent(2) + JSON.stringify(await ask("sessions.get", { key: KEY }))).not.toMatch(/FIRST|SECOND|LAST/);
});

it("keeps an injection through a failed turn, and one that comes during a turn for the next", async () => {
  const hold = signal();
  const script = [{ status: 500 }, { text: "a", hold }, "b"];
  const { inject, turn, sent, model } = await bench(undefined, { script });
  await inject("EARLY");
  expect((await turn()).status).toBe("error");
  const second = turn();
  await model.request(2);
  await inject("LATE");
  hold.resolve();
  await second;
  await turn();
  expect([2, 3].map((nth) => sent(nth).match(/EARLY|LATE/g))).toEqual([["EARLY"], ["LATE"]]);
});

it.each([
  ["an answer", "done", []],
  ["a tool that ends it", calling("last"), []],
  ["an answer that a plugin accepts", "done", [trusted((api) => api.on("before_agent_finalize", () => {}))]],
])(
  "keeps an injection through a turn that fails after a tool call, until one ends with %s",
  async (_, end, plugins) => {
    const tools = [echoTool("t"), echoTool("last", { execute: () => ({ content: [], terminate: true }) })];
    const script = [calling("t"), { status: 400 }, end, "later"];
    const { inject, turn, sent } = await bench(undefined, { script, tools, plugins });
    await inject("NEWS");
    expect([await turn(), await turn(), await turn()].map(({ status }) => status)).toEqual(["error", "ok", "ok"]);
    expect([3, 4].map((nth) => sent(nth).includes("NEWS"))).toEqual([true, false]);
  },
);

it("takes a key once while it waits, and again after its turn", async () => {
  const { inject, turn } = await bench();
  const answers = await Promise.all([1, 2, 3].map(() => inject("x", { idempotencyKey: "k" })));
  expect(answers.map(({ enqueued, id }) => `${id} ${enqueued}`).sort()).toEqual(["k false", "k false", "k true"]);
  await turn();
  expect((await inject("x", { idempotencyKey: "k" })).enqueued).toBe(true);
});

it("refuses the 33rd, and frees the places of those that expire", async () => {
  const { inject, pass, turn, sent, logs } = await bench();
  const answers = await Promise.all(Array.from({ length: 40 }, () => inject("BRIEF", { ttlMs: 1_000 })));
  expect(answers.filter(({ enqueued }) => enqueued)).toHaveLength(32);
  expect(JSON.stringify(logs)).toContain("injection_limit");
  await pass(1_000);
  await inject("LASTING", { ttlMs: Number.MAX_VALUE });
  await turn();
  expect(sent(1).match(/BRIEF|LASTING/g)).toEqual(["LASTING"]);
});

it("refuses bad input and unknown sessions, and logs why", async () => {
  const { api, inject, logs } = await bench();
  const bad = [{ text: " " }, { text: "x".repeat(32_769) }, { ttlMs: -1 }, { placement: "x" }, { metadata: () => {} }];
  for (const more of [...bad, { sessionKey: "nobody" }]) {
    expect(await inject("x", more)).toMatchObject({ enqueued: false, id: "" });
  }
  expect((await api.enqueueNextTurnInjection()).enqueued).toBe(false);
  expect(JSON.stringify(logs)).toMatch(/injection\.ttlMs must.*session_not_found/);
});

it("refuses a plugin without the prompt grant", async () => {
  const config = { plugins: { entries: { lab: { hooks: { allowPromptInjection: false } } } } };
  expect((await (await bench(undefined, { config })).inject("x")).enqueued).toBe(false);
});

it("keeps injections over a restart, even for a plugin that has not loaded again", async () => {
  const first = await bench();
  await first.inject("KEPT");
  const stateDir = first.api.runtime.state.resolveStateDir();
  await first.close();
  expect((await first.inject("AFTER")).enqueued).toBe(false);
  const second = await bench(undefined, { stateDir, manifest: { activation: { onStartup: false } } });
  await second.turn();
  expect(second.api).toBeUndefined();
  expect(second.sent(1)).toContain("KEPT");
});

it("counts keys for each plugin apart", async () => {
  let other: any;
  const { inject } = await bench(undefined, {
    plugins: [
      inline("lab2", (api) => {
        other = api;
      }),
    ],
  });
  await other.enqueueNextTurnInjection({ sessionKey: KEY, text: "x", idempotencyKey: "k" });
  expect((await inject("x", { idempotencyKey: "k" })).enqueued).toBe(true);
});
