import { expect, it } from "vitest";
import { SUMMARY_TASK } from "../../src/domain/turns/compaction.js";
import { echoTool, refusal } from "../support/host.js";
import { agent, calling, textOf, trusted } from "./support.js";

const FULL = { status: 400, body: { error: { message: "Too long.", code: "context_length_exceeded" } } };
const isSummary = ({ messages }) => textOf(messages[0]) === SUMMARY_TASK;
const filler = (mark: string) => `${mark} ${"word ".repeat(600)}`;

it("summarises the older messages before the context is full, tells plugins, and loses nothing", async () => {
  const heard: any[] = [];
  const listener = trusted((api) => {
    for (const name of ["before_compaction", "after_compaction"])
      api.on(name, (event) => void heard.push({ name, ...event }));
    const notice = ({ action, context, messages }) => heard.push({ name: action, ...context }) && messages.push(action);
    api.registerHook(["session:compact:before", "session:compact:after"], notice, { name: "n" });
  });
  const { model, send, sent, stored } = await agent((body) => (isSummary(body) ? "GIST" : "ok"), {
    plugins: [listener],
    contextWindow: 4_000,
  });
  const results: any[] = [];
  while (heard.length === 0) results.push(await send(filler(`m${results.length}`)));

  expect(heard).toMatchObject([
    { name: "compact:before" },
    { name: "before_compaction", messageCount: results.length * 2 - 1 },
    { name: "compact:after", compactedCount: heard[1].compactingCount },
    { name: "after_compaction" },
  ]);
  expect(heard[2].tokensAfter).toBeLessThan(heard[2].tokensBefore / 2);
  expect(results.at(-1).payloads).toEqual(["compact:before", "compact:after", "ok"].map((text) => ({ text })));
  expect(JSON.stringify(model.requests.find(isSummary))).toContain("User: m0");
  await send("next");
  expect(sent(-1)[0]).toContain("GIST");
  expect(sent(-1).join()).toMatch(new RegExp(`^(?!.*m0).*m${results.length - 1}`, "s"));
  expect(await stored()).toHaveLength(results.length * 2 + 2);
});

it("compacts when the provider refuses, in the middle of a turn too, and keeps a call with its result", async () => {
  const { send, sent } = await agent(["one", calling("t"), FULL, "GIST", "done"], { tools: [echoTool("t")] });
  await send("first");
  expect((await send("second")).text).toBe("done");
  expect(sent(-1)).toEqual([expect.stringContaining("GIST"), "assistant: ", "tool: t"]);
});

it("fails clearly on a message that no compaction makes fit, which does not spoil the session", async () => {
  const script = (body) => (JSON.stringify(body).length > 9_000 ? FULL : isSummary(body) ? "GIST" : "ok");
  const { send, sent } = await agent(script, { contextWindow: 8_000 });
  expect((await refusal(send("x".repeat(50_000)))).code).toBe("model_context_full");
  expect((await send("short")).text).toBe("ok");
  expect(sent(-1).join()).toMatch(/GIST.*short$/s);
});

it("goes on uncompacted if no summary can be had", async () => {
  const { host, send, sent } = await agent((body) => (isSummary(body) ? { status: 500 } : "ok"), {
    contextWindow: 4_000,
  });
  for (let n = 0; n < 5; n++) await send(filler(`m${n}`));
  expect(sent(-1)).toHaveLength(9);
  expect(host.logs.at(-1).message).toContain("Not compacted");
});

it("summarises all on /compact, as the user asks, with the earlier summary and no plugin's additions", async () => {
  const plugins = [trusted((api) => api.on("before_prompt_build", () => ({ prependContext: "RECALL" })))];
  const { send, sent } = await agent(["one", "GIST-1", "two", "GIST-2", "three"], { plugins });
  for (const message of ["first", "/compact", "second", "/compact keep the names", "third"]) await send(message);
  expect(sent(4).join()).toMatch(/^(?!.*(RECALL|first)).*GIST-1.*second.*two.*keep the names/s);
  expect(sent(5).join()).toMatch(/^(?!.*(GIST-1|second)).*GIST-2.*third/s);
});
