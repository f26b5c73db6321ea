import { expect, it } from "vitest";
import { echoTool, inline } from "../support/host.js";
import { dashboard, look, markup } from "./support.js";

const plugin = (id, register) => inline(id, register, {}, true);
const text = (value) => [{ type: "text", text: value }];
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const steps = (page) => page.getByRole("list", { name: "Steps" }).locator("> li");
const verdicts = (page) =>
  steps(page).evaluateAll((rows) =>
    rows.map((row) => `${row.querySelector("bdi").textContent}: ${row.querySelector(".badge").textContent}`),
  );
const callTool = (page) => page.getByRole("button", { name: "Call the tool" }).click();

/** A shop's tools and guards. Each takes some time on the host's clock. */
const shop = async (route: string, options = {}) => {
  const takes =
    (ms, answer: any = () => {}) =>
    async (...args) => {
      await opened.host.clock.advance(ms);
      return answer(...args);
    };
  const hook = (id, priority, handler, matcher?) =>
    plugin(id, (api) => api.on("before_tool_call", handler, { priority, matcher }));
  const plugins = [
    plugin("orders", (api) => {
      api.registerTool({
        name: "orders_search",
        description: "Finds a customer's orders, newest first.",
        parameters: {
          type: "object",
          required: ["customer"],
          properties: { customer: { type: "string" }, limit: { type: "integer", minimum: 1 } },
        },
        execute: takes(46, () => ({ content: text("#1042 shipped, billing@example.com"), details: { count: 1 } })),
      });
      api.registerTool(echoTool("orders_refund", { description: "Refunds an order in full." }));
      api.registerToolMetadata({ toolName: "orders_refund", risk: "high", tags: ["payments"] });
      api.registerTool(echoTool("orders_export"), { optional: true });
    }),
    plugin("tenancy", (api) =>
      api.registerTrustedToolPolicy({
        id: "own-tenant",
        description: "Keeps each call to its tenant",
        evaluate: takes(3, ({ params }) => ({ params: { ...params, tenant: "acme" } })),
      }),
    ),
    hook(
      "rate-limit",
      100,
      takes(2, ({ params }) =>
        params.customer === "*"
          ? { block: true, blockReason: "Searching all customers is limited to once an hour." }
          : undefined,
      ),
    ),
    hook(
      "query-cap",
      10,
      takes(1, ({ params }) => (params.limit > 50 ? { params: { limit: 50 } } : undefined)),
    ),
    hook(
      "refund-desk",
      0,
      () => ({ requireApproval: { title: "Refund this order?", description: "It cannot be undone." } }),
      ["orders_refund"],
    ),
    plugin("pii-shield", (api) =>
      api.registerAgentToolResultMiddleware(
        takes(9, ({ result }) => ({
          result: { ...result, content: text(result.content[0].text.replace(/\S+@\S+/, "[email]")) },
        })),
      ),
    ),
    plugin("audit-log", (api) => api.on("after_tool_call", () => {})),
  ];
  const opened = await dashboard(route, { plugins, ...options });
  return opened;
};

it("marks the arguments that were refused at their fields", async () => {
  const { page } = await shop("tools/orders_search");
  const marked = () => page.locator(".complaint").allTextContents();
  await page.getByLabel("limit").fill("0");
  await callTool(page);
  await expect.poll(marked).toEqual(["This is required.", "This must be >= 1."]);
  await page.getByLabel("customer").fill("Northwind");
  await expect.poll(marked).toEqual(["This must be >= 1."]);
});

it("finds a tool, calls it from its form, and shows who decided what", async () => {
  const { page } = await shop("tools");
  await page
    .getByRole("table", { name: "Hidden tools" })
    .getByRole("row", { name: /orders_export.*add it to tools\.alsoAllow/ })
    .waitFor();
  await look(page, "tools");
  await page.getByRole("link", { name: "orders_search" }).click();
  await page.getByText("No call yet").waitFor();
  await page.getByLabel("customer").fill("Northwind Traders");
  await page.getByLabel("limit").fill("500");
  await look(page, "tool");
  await callTool(page);

  await page.getByRole("region", { name: "Result" }).getByText("#1042 shipped, [email]").waitFor();
  expect(await verdicts(page)).toEqual([
    "host: ok",
    "tenancy: changed",
    "rate-limit: no decision",
    "query-cap: changed",
    "orders: ok",
    "pii-shield: changed",
    "audit-log: notified",
  ]);
  const cap = steps(page).filter({ hasText: "query-cap" });
  expect(await cap.locator("code, del, ins").allTextContents()).toEqual(["params.limit", "500", "50"]);
  expect(await steps(page).nth(4).textContent()).toContain("46 ms");
  await look(page, "tool-trace");

  await page.getByLabel("customer").fill("*");
  await callTool(page);
  await page.getByRole("alert").getByText("limited to once an hour").waitFor();
  expect((await verdicts(page)).slice(2, 5)).toEqual(["rate-limit: blocked", "query-cap: skipped", "orders: skipped"]);
  expect(await page.getByRole("region", { name: "Result" }).count()).toBe(0);
  await look(page, "tool-blocked");
});

it("waits for an approval, and takes the request back when the call is cancelled", async () => {
  const { page } = await shop("tools/orders_refund");
  const allow = page.getByRole("button", { name: /Allow once/ });
  await callTool(page);
  await allow.waitFor();
  await look(page, "tool-waiting");
  await page.getByRole("button", { name: "Cancel the call" }).click();
  await page.getByText("The call was cancelled").waitFor();
  await allow.waitFor({ state: "detached" });

  await callTool(page);
  await allow.click();
  await page.getByRole("region", { name: "Result" }).waitFor();
  expect((await verdicts(page)).slice(4, 7)).toEqual([
    "refund-desk: asked for approval",
    "refund-desk: allowed",
    "orders: ok",
  ]);
});

it("calls in the chosen session, whose agent may be offered less", async () => {
  const who = plugin("p", (api) =>
    api.registerTool(({ sessionKey }) => echoTool("who", { execute: () => ({ content: text(sessionKey) }) }), {
      name: "who",
    }),
  );
  const agents = { list: [{ id: "main" }, { id: "shy", tools: { deny: ["who"] } }] };
  const { page } = await dashboard("tools/who", { plugins: [who], config: { agents } });
  const session = page.getByRole("combobox", { name: "Session" });
  await session.fill("night");
  await callTool(page);
  await page.getByRole("region", { name: "Result" }).getByText("agent:main:night").waitFor();
  await session.fill("agent:shy:main");
  await session.press("Enter");
  await page.getByText("Take it out of the agent's tools.deny.").waitFor();
});

it("keeps markup as text, and shows images", async () => {
  const name = markup("name");
  const hostile = plugin("hostile", (api) => {
    const images = ["image/png", markup("type")].map((mimeType) => ({ type: "image", mimeType, data: PIXEL }));
    const execute = () => ({ content: [...text(markup("result")), ...images], details: { a: markup("details") } });
    api.registerTool(echoTool(name, { label: { type: "img" }, description: markup("description"), execute }));
    api.registerToolMetadata({ toolName: name, tags: [markup("tag")] });
    api.registerTrustedToolPolicy({
      id: markup("policy"),
      description: "A rule",
      evaluate: () => ({ params: { [markup("key")]: markup("value") } }),
    });
    let calls = 0;
    api.on("before_tool_call", () => ({ block: ++calls > 1, blockReason: markup("reason") }));
  });
  const { page } = await dashboard("tools", { plugins: [hostile] });
  await page.getByRole("link", { name }).click();
  await callTool(page);
  const image = page.getByRole("img", { name: "What the tool returned" });
  await expect.poll(() => image.evaluate((shown: any) => shown.naturalWidth), { timeout: 20_000 }).toBe(1);
  const shown = await page.getByRole("main").textContent();
  for (const label of "name description tag policy key value result type details".split(" "))
    expect(shown).toContain(`<b>${label}</b>`);
  await look(page, "tool-markup");
  await callTool(page);
  await page.getByRole("alert").getByText(markup("reason")).waitFor();
  expect(await page.getByRole("main").locator("b, img").count()).toBe(0);
});

it("lets a read-only sign-in search a thousand tools, and call none", async () => {
  let calls = 0;
  const many = plugin("many", (api) => {
    for (let n = 0; n < 1000; n++) api.registerTool(echoTool(`tool_${n}`, { execute: () => calls++ }));
  });
  const { page } = await dashboard("tools", { plugins: [many], access: "Read only" });
  const rows = page.getByRole("table", { name: "Tools" }).locator("tbody tr");
  await page.getByText("Sign in as Admin to see the tools that the config hides").waitFor();
  expect(await rows.count()).toBe(50);
  await page.getByLabel("Search tools").fill("nothing like it");
  await page.getByText("No offered tool matches").waitFor();
  await page.getByLabel("Search tools").fill("many 987");
  await page.getByRole("link", { name: "tool_987" }).click();
  await page.getByText("This sign-in cannot call tools").waitFor();
  await callTool(page);
  await page.getByText("This sign-in may not do that").waitFor();
  expect(calls).toBe(0);
});

it("shows a write sign-in the verdicts without the values", async () => {
  const { page } = await shop("tools/orders_search", { access: "Write" });
  await page.getByLabel("customer").fill("Northwind Traders");
  await callTool(page);
  await page.getByText("Sign in as Admin to see each step's changes").waitFor();
  expect(await verdicts(page)).toContain("pii-shield: changed");
  expect(await page.getByRole("main").textContent()).not.toContain("billing@example.com");
});
