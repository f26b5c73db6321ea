import { expect, it } from "vitest";
import { signal } from "../protocol/support.js";
import { startHost } from "../support/host.js";
import { entry } from "../support/kit.js";
import { scriptedModel } from "../support/model.js";
import { wires } from "../support/model-wires.js";
import { dashboard, look, markup, signIn, TOKEN, visit } from "./support.js";

const never = new Promise(() => {});
const result = (text: string) => ({ content: [{ type: "text", text }] });
const tool = (name: string, execute: any) => ({ name, description: name, parameters: { type: "object" }, execute });
const calling = (name: string, args = {}) => ({ toolCalls: [{ name, arguments: args }] });

const log = (page) => page.getByRole("log");
const field = (page) => page.getByLabel("Your message");
const button = (page, name: string) => page.getByRole("button", { name, exact: true });
const say = async (page, text: string) => {
  await field(page).fill(text);
  await field(page).press("Enter");
  await expect.poll(() => field(page).inputValue()).toBe("");
};
const shows = (page, ...texts: string[]) =>
  expect
    .poll(async () => (await log(page).getByRole("article").allInnerTexts()).map((text) => text.trim()))
    .toEqual(texts);
const idle = (page) => log(page).getByText("Working…").waitFor({ state: "detached" });

/** A host with no test kit, whose model neither streams nor can be missing. */
const chatOn = async (config: object) => {
  const host = await startHost({ config });
  const { url } = await host.listen({ port: 0, token: TOKEN });
  const page = await visit(`${url}/#/chat`);
  await signIn(page);
  return { host, page };
};
const streaming = async (script) => chatOn((await scriptedModel(script)).config);

it("shows a turn as it streams, catches up after a page load, and stops one", async () => {
  const [first, second] = [signal(), signal()];
  const rest = wires["openai-completions"]({ text: `${TOKEN.slice(9)}.` });
  const { page } = await streaming([
    {
      thinking: "A greeting.",
      text: ["Hello", ` **there** ${TOKEN.slice(0, 9)}`],
      hold: first,
      end: [...rest.body, ...rest.end],
    },
    { text: "Half a thought.", hold: second },
    { text: "Once upon a time.", hold: never },
  ]);
  await page.getByText("No messages yet").waitFor();
  await look(page, "chat-empty");
  await say(page, "Hi");
  await shows(page, "Hi", "Hello there");
  await log(page).getByText("A greeting.").waitFor();
  first.resolve();
  await idle(page);
  await shows(page, "Hi", "Hello there ***.");

  await say(page, "Go on");
  await log(page).getByText("Half a thought.").waitFor();
  await page.reload();
  await button(page, "Stop").waitFor();
  second.resolve();
  await idle(page);
  await shows(page, "Hi", "Hello there ***.", "Go on", "Half a thought.");

  await say(page, "A story");
  await log(page).getByText("Once upon a time.").waitFor();
  await button(page, "Stop").click();
  await log(page).getByText("Stopped.").waitFor();
  expect(await field(page).evaluate((element) => element === document.activeElement)).toBe(true);
  await shows(page, "Hi", "Hello there ***.", "Go on", "Half a thought.", "A story", "Once upon a time.");
});

it("shows tool calls with their progress, results and failures, and answers as Markdown", async () => {
  const done = signal();
  const weather = entry((api) => {
    api.registerControlUiDescriptor({ id: "cost", label: "Forecast quota", surface: "run" });
    api.registerTool(
      tool("forecast", async (_id, _args, _signal, onUpdate) => {
        onUpdate(result("Asking 3 stations"));
        await done;
        return result("Sat 21°C, sun\nSun 17°C, showers");
      }),
    );
    api.registerTool(tool("tides", () => Promise.reject(new Error("The tide service is down."))));
  }, "weather");
  const answer =
    "## Lisbon\n\n**Saturday** is the better day:\n\n| Day | High | Sky |\n| --- | --- | --- |\n| Sat | 21°C | sun |\n| Sun | 17°C | showers |\n\n" +
    "- I could not get the `tides`.\n- See [the warnings](https://example.com/warnings).";
  const { page } = await dashboard("chat", {
    plugins: [weather],
    config: { agents: { list: [{ id: "main" }, { id: "ops" }] } },
    model: [{ text: "I will look.", ...calling("forecast", { city: "Lisbon", days: 2 }) }, calling("tides"), answer],
  });
  await say(page, "Which day is better for sailing this weekend?");
  const row = log(page).getByRole("group").filter({ hasText: "forecast" });
  await row.getByText("Asking 3 stations").waitFor();
  done.resolve();
  await log(page).getByRole("cell", { name: "showers" }).waitFor();
  await idle(page);
  await expect.poll(() => log(page).locator("summary .badge").allTextContents()).toEqual(["done", "failed"]);
  await page.getByText("Forecast quota").waitFor();
  await log(page)
    .getByText(/^[^{]*The tide service is down/)
    .waitFor();
  await look(page, "chat");
  await page.reload();
  await row.locator("summary").press("Enter");
  await row.getByText("Sun 17°C, showers").waitFor();
  expect(await row.getByRole("link").getAttribute("href")).toBe("#/tools/forecast");
  expect(await page.getByRole("link", { name: "the warnings" }).getAttribute("rel")).toBe("noreferrer");
  await look(page, "chat-tool");

  await page.getByRole("link", { name: "ops", exact: true }).click();
  await page.getByText("No messages yet").waitFor();
  await button(page, "New session").click();
  const session = page.getByRole("link", { name: /^agent:ops:dashboard:\w+$/ });
  expect(await session.getAttribute("href")).toMatch(/^#\/sessions\/agent%3Aops/);
});

const guarded = (ran: unknown[], request: object) =>
  entry((api) => {
    api.registerTool(tool("deploy", (_id, args) => result(`Deployed ${ran.push(args)}`)));
    api.on("before_tool_call", () => ({ requireApproval: request }));
  }, "releases");

it("runs a tool that is allowed, and not one that is denied", async () => {
  const ran: unknown[] = [];
  const request = {
    title: "Deploy to production",
    description: "Puts release 4.2 on all 12 servers.",
    severity: "critical",
    allowedDecisions: ["allow-once"],
  };
  const model = [calling("deploy", { nth: 1 }), "It is out.", calling("deploy", { nth: 2 }), "I have left it."];
  const { page } = await dashboard("chat", { plugins: [guarded(ran, request)], model });
  const approvals = page.getByRole("region", { name: "Approvals" });
  await say(page, "Deploy");
  await approvals.getByText(request.description).waitFor();
  expect(await approvals.getByRole("button").allTextContents()).toEqual(["Allow once", "Deny"]);
  expect(await field(page).evaluate((element) => element === document.activeElement)).toBe(true);
  await look(page, "chat-approval");
  expect(ran).toEqual([]);
  await button(page, "Allow once").press("Enter");
  await shows(page, "Deploy", "It is out.");
  expect(await page.evaluate(() => document.activeElement?.tagName)).toBe("MAIN");

  await say(page, "Again");
  await approvals.waitFor();
  await page.reload();
  await button(page, "Deny").click();
  await shows(page, "Deploy", "It is out.", "Again", "I have left it.");
  expect([ran, await approvals.count()]).toEqual([[{ nth: 1 }], 0]);
});

it("shows a few of many requests, none to a reader, and drops those that end elsewhere", async () => {
  const request = { title: "Deploy", description: "To staging.", timeoutMs: 300_000 };
  const { page, host, url } = await dashboard("chat", {
    plugins: [guarded([], request)],
    model: () => calling("deploy"),
  });
  await field(page).waitFor();
  const reader = await visit(`${url}/#/chat`);
  await signIn(reader, { access: "Read only" });
  await reader.getByText("This sign-in may only read").waitFor();

  const caller = new AbortController();
  const turns = Promise.allSettled([
    host.chat.send("Ship it", { sessionKey: "b", signal: caller.signal }),
    ...["main", "c", "d"].map((sessionKey) => host.chat.send("Ship it", { sessionKey })),
  ]);
  const approvals = page.getByRole("region", { name: "Approvals" });
  await approvals.getByText("4 requests for approval").waitFor();
  expect(await approvals.getByRole("article").count()).toBe(2);
  await look(page, "approvals-many");
  await log(reader).getByText("under way").waitFor();
  expect(await reader.getByText("approval").count()).toBe(0);
  expect(await reader.getByRole("main").getByRole("button").count()).toBe(0);
  await look(reader, "chat-read-only");

  caller.abort();
  await approvals.getByText("3 requests for approval").waitFor();
  host.model.say("Too late.", "Too late.", "Too late.");
  await host.clock.advance(request.timeoutMs);
  await approvals.waitFor({ state: "detached" });
  await turns;
  await shows(reader, "Ship it", "Too late.");
});

it("suggests commands, and minds Shift and an input method", async () => {
  const notes = entry((api) =>
    api.registerCommand({
      name: "note",
      description: "Keep a note",
      acceptsArgs: true,
      handler: ({ args }) => ({ text: `Kept: ${args}` }),
    }),
  );
  const { page } = await dashboard("chat", { plugins: [notes], model: ["Noted."] });
  await field(page).fill("/n");
  await expect.poll(() => page.getByRole("listbox").locator("code").allTextContents()).toEqual(["/new", "/note"]);
  await look(page, "chat-commands");
  await field(page).press("ArrowDown");
  await field(page).press("Enter");
  await page.keyboard.type("milk");
  await field(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await field(page).press("Shift+Enter");
  await page.keyboard.type("eggs\n");
  await shows(page, "/note milk\neggs", "Kept: milk\neggs");
  await say(page, "Thanks");
  await shows(page, "/note milk\neggs", "Kept: milk\neggs", "Thanks", "Noted.");
  await say(page, "/new");
  await shows(page, "/new", "A new session has begun.");
});

it("says what to do when the model fails or is missing, and keeps a draft that was not taken", async () => {
  const failing = await streaming([{ status: 401 }]);
  await say(failing.page, "Hello?");
  await log(failing.page).getByRole("alert").getByText("model_auth_failed").waitFor();
  await shows(failing.page, "Hello?");

  const { page, host } = await chatOn({});
  await say(page, "Anyone?");
  await log(page).getByRole("alert").getByText("agents.defaults.model").waitFor();
  await shows(page, "Anyone?");
  await look(page, "chat-no-model");

  await host.close();
  await field(page).fill("A long letter");
  await field(page).press("Enter");
  await page.getByRole("alert").getByText("gateway_unreachable").waitFor();
  expect(await field(page).inputValue()).toBe("A long letter");
  await shows(page, "Anyone?");
});

it("catches up after a lost link, and does not run twice a message whose answer was lost with it", async () => {
  const asked = signal();
  const first = () => {
    asked.resolve();
    return "Once.";
  };
  const { page, host } = await dashboard("chat", { model: [first, "Meanwhile."] });
  await field(page).waitFor();
  let link: "failing" | "down" | "up" = "failing";
  await page.routeWebSocket(/rpc/, (socket) => {
    if (link === "down") return socket.close();
    const gateway = socket.connectToServer();
    gateway.onMessage((frame) => link !== "down" && socket.send(frame));
    socket.onMessage((frame) => {
      gateway.send(frame);
      if (link !== "failing" || !frame.includes("chat.send")) return;
      link = "down";
      void asked.then(() => socket.close());
    });
  });
  await page.reload();
  await field(page).fill("Pay the bill");
  await field(page).press("Enter");
  await page.getByText("Disconnected from the gateway").waitFor();
  await host.chat.send("From a channel");
  link = "up";
  await shows(page, "Pay the bill", "Once.", "From a channel", "Meanwhile.");

  await field(page).press("Enter");
  await expect.poll(() => field(page).inputValue()).toBe("");
  await idle(page);
  await shows(page, "Pay the bill", "Once.", "From a channel", "Meanwhile.");
  expect(host.model.requests).toHaveLength(2);
});

it("pages through a long history, and follows its end unless scrolled up", async () => {
  const { page, host } = await dashboard("nowhere", { model: () => "Yes." });
  for (let nth = 1; nth <= 30; nth++) await host.chat.send(`Question ${nth}.`);
  await page.getByRole("link", { name: "Chat" }).click();
  const articles = log(page).getByRole("article");
  const fromEnd = () => log(page).evaluate((box) => Math.floor(box.scrollHeight - box.scrollTop - box.clientHeight));
  await expect.poll(() => articles.count()).toBe(50);
  await expect.poll(fromEnd).toBeLessThan(2);

  await button(page, "Show earlier messages").click();
  await expect.poll(() => articles.count()).toBe(60);
  const place = () => log(page).getByText("Question 6.").boundingBox();
  const before = await place();
  expect(before.y).toBeLessThan(400);
  await host.chat.send("From a channel.");
  await expect.poll(() => articles.count()).toBe(62);
  expect(await place()).toEqual(before);

  await button(page, "Go to the latest").click();
  await host.chat.send("One more.");
  await expect.poll(() => articles.count()).toBe(64);
  await expect.poll(fromEnd).toBeLessThan(2);
});

it("keeps markup from a user, a model, a tool, a command and a request as text", async () => {
  const hostile = entry((api) => {
    api.registerTool(tool("fetch", () => result(markup("result"))));
    api.registerCommand({ name: "zap", description: markup("command"), handler: () => ({}) });
    const requireApproval = { title: markup("title"), description: markup("description") };
    api.on("before_tool_call", () => ({ requireApproval }));
  });
  const links = "[a](javascript:window.pwned=1) [b](#/plugins) ![c](https://example.com/c.png) <data:text/html,x>";
  const model = [calling("fetch", { q: markup("args") }), `${markup("model")}\n\n${links}`];
  const { page } = await dashboard("chat", { plugins: [hostile], model });
  await say(page, `**${markup("user")}**`);
  for (const name of ["title", "description"]) await page.getByText(markup(name), { exact: true }).waitFor();
  await button(page, "Always allow").click();
  await log(page).getByText(markup("model")).waitFor();
  await log(page)
    .getByText(`**${markup("user")}**`)
    .waitFor();
  const addresses = () =>
    log(page)
      .getByRole("link")
      .evaluateAll((all) => all.map(({ href }) => href));
  await expect.poll(addresses).toEqual(["https://example.com/c.png"]);
  await log(page).locator("summary").click();
  await log(page).getByText(markup("result")).waitFor();
  await field(page).fill("/za");
  await page.getByRole("option").getByText(markup("command")).waitFor();
  expect(await page.locator("main img, main b").count()).toBe(0);
  await look(page, "chat-markup");
});
