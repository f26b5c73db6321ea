import { beforeAll, expect, it } from "vitest";
import { install } from "./corpus/install.js";
import published from "./corpus/plugins.json" with { type: "json" };
import { requireSandbox, visitInSandbox } from "./corpus/sandbox.js";

beforeAll(requireSandbox);

const results = [{ title: "Oolong", url: "https://tea.test/oolong", description: "A tea" }];
const mocks = { 18080: { "/res/v1/web/search": { web: { results } } } };

const visit = async (entrance: object) => {
  const apiKey = { source: "env", provider: "default", id: "SEARCH_SECRET" };
  const config = { webSearch: { apiKey, baseUrl: "http://127.0.0.1:18080" } };
  const brave = {
    ...published.brave,
    path: await install(published.brave),
    config,
    env: { SEARCH_SECRET: "brave-test-key" },
  };
  return visitInSandbox(brave, { mocks, ...entrance });
};

it("Brave serves web_search over HTTP", async () => {
  const { status, body, requests } = await visit({
    by: "http",
    tool: "web_search",
    args: { query: "oolong", count: 1 },
  });
  expect(status).toBe(200);
  expect(body.result.details).toMatchObject({
    kind: "results",
    provider: "brave",
    results: [{ url: results[0]?.url, title: expect.stringMatching(/UNTRUSTED.*\nOolong\n/s) }],
  });
  expect(requests).toMatchObject([{ path: "/res/v1/web/search" }]);
});

it("Brave serves infer web search", async () => {
  const { stdout } = await visit({ by: "cli", argv: ["infer", "web", "search", "--query", "oolong", "--json"] });
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, provider: "brave", outputs: [{ result: { count: 1 } }] });
});
