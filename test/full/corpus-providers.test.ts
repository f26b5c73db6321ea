import { beforeAll, expect, it } from "vitest";
import { install } from "./corpus/install.js";
import published from "./corpus/plugins.json" with { type: "json" };
import { requireSandbox, visitInSandbox } from "./corpus/sandbox.js";

beforeAll(requireSandbox);

it("DeepSeek answers a turn, with its catalog's limits, its default thinking and its wrapper's payload", async () => {
  const env = { DEEPSEEK_API_KEY: "sk-deepseek-test" };
  const plugin = { ...published.deepseek, path: await install(published.deepseek), env };
  const chunks = [{ delta: { reasoning_content: "Hmm." } }, { delta: { content: "Hello." }, finish_reason: "stop" }];
  const { texts, requests } = await visitInSandbox(
    plugin,
    { model: "deepseek/deepseek-v4-pro", chunks },
    "providers.mjs",
  );
  expect(texts).toEqual(["Hello.", "Hello."]);
  expect(requests).toMatchObject([
    {
      path: "/chat/completions",
      key: "Bearer sk-deepseek-test",
      body: { model: "deepseek-v4-pro", max_tokens: 384_000, thinking: { type: "enabled" }, reasoning_effort: "high" },
    },
    { body: { thinking: { type: "disabled" } } },
  ]);
  expect(JSON.stringify(requests[1].body)).not.toContain("reasoning_");
});
