import * as Effect from "effect/Effect";
import type { Page } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { createHost } from "../../src/adapters/presets/promise.js";
import { storageLayer } from "../../src/adapters/storage/layer.js";
import { Storage } from "../../src/services/ports/storage.js";
import { manySessions } from "../sessions/support.js";
import { writePlugin } from "../support/host.js";
import { entry } from "../support/kit.js";
import { scratch } from "../support/scratch.js";
import { dashboard, look, markup, serve, signIn, TOKEN, visit } from "./support.js";

const KEY = "agent:main:release";

const button = (page, name: string) => page.getByRole("button", { name, exact: true });
const link = (page, name: string) => page.getByRole("main").getByRole("link", { name, exact: true });
const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const sees = (within, text: string | RegExp) => within.getByText(text).first().waitFor();
const titles = (page: Page) => page.locator("tbody tr td:first-child a").allTextContents();

/** Clicks a button that asks first, and gives the question. */
const answering = async (page: Page, name: string, answer: "accept" | "dismiss") => {
  const asked = page.waitForEvent("dialog").then((dialog) => dialog[answer]().then(() => dialog.message()));
  await button(page, name).click();
  return asked;
};

/** A card on each surface, and actions that write the plugin's extension. `say` makes each of its texts. */
const review = (say = (text: string) => text) => ({
  manifest: { name: say("Code review"), contracts: { tools: ["lint"] } },
  entry: entry((api) => {
    const { registerControlUiDescriptor: describe, registerSessionAction: offer } = api.session.controls;
    api.registerTool({ name: "lint", description: "Lints", parameters: { type: "object" }, execute: () => "clean" });
    api.session.state.registerSessionExtension({ namespace: "state", description: "Where the review stands" });
    describe({ id: "approve", label: say("Review"), description: say("Sign this session's changes off.") });
    describe({
      id: "keys",
      label: say("Signing keys"),
      requiredScopes: ["operator.admin"],
      description: { type: "b" },
    });
    for (const surface of ["tool", "run", "settings"])
      describe({ id: surface, surface, label: say(`Review ${surface}`) });
    offer({
      id: "approve",
      schema: { type: "object", required: ["note"], properties: { note: { type: "string" } } },
      handler: async ({ sessionKey, payload }) => {
        const update = () => ({ pluginExtensions: { review: { state: { approved: payload.note } } } });
        await api.runtime.agent.session.patchSessionEntry({ sessionKey, update });
        return { reply: say("Approved.") };
      },
    });
    offer({
      id: "where",
      description: say("Names the session."),
      handler: ({ sessionKey }) => ({ result: `In ${sessionKey ?? "none"}` }),
    });
    offer({ id: "merge", handler: () => ({ ok: false, error: say("The branch has conflicts."), code: "conflict" }) });
  }, "review"),
});

const discussing = (openUrl: string) =>
  writePlugin(scratch(), "forum", {
    source: `import { registerSessionDiscussionProvider as add } from "openclaw/plugin-sdk/session-discussion";
      const open = async () => ({ state: "open", openUrl: ${JSON.stringify(openUrl)}, embedUrl: "https://forum.example/embed" });
      export default () => add({ id: "forum", info: async () => ({ state: "available" }), open });`,
  });

it("pages and searches 10,000 sessions in SQLite, and fetches only what it shows", async () => {
  const stateDir = scratch();
  const seed = Effect.flatMap(Storage, (storage) => storage.commit(manySessions(10_000)));
  await Effect.runPromise(Effect.provide(seed, storageLayer({ stateDir })));
  const config = { agents: { list: [{ id: "main" }, { id: "ops" }] } };
  const host = await createHost({ stateDir, config, log: () => {} });
  onTestFinished(() => host.close());
  const page = await visit(`${(await host.listen({ port: 0, token: TOKEN })).url}/#/sessions`);
  let bytes = 0;
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => (bytes += payload.length)));
  await signIn(page);
  await sees(page, "1 to 50 of 10,000");
  expect(await titles(page)).toEqual(Array.from({ length: 50 }, (_, index) => `Ticket ${9999 - index}`));

  await button(page, "Next").press("Enter");
  await link(page, "Ticket 9949").waitFor();
  await page.keyboard.press("Enter");
  await link(page, "Ticket 9899").click();
  await link(page, "← Sessions").click();
  await sees(page, "101 to 150 of 10,000");

  await page.getByRole("searchbox").fill("ticket 123");
  await expect.poll(() => titles(page), { timeout: 20_000 }).toHaveLength(11);
  await look(page, "sessions");
  await page.getByRole("combobox", { name: "Agent" }).selectOption("ops");
  await expect.poll(() => titles(page), { timeout: 20_000 }).toEqual(["Ticket 1230"]);
  await page.getByRole("searchbox").fill("nothing like it");
  await sees(page, "No session matches");
  expect(bytes).toBeGreaterThan(30_000);
  expect(bytes).toBeLessThan(200_000);
});

it("follows changes, after a reconnect too", async () => {
  const { page, host, url } = await dashboard("sessions");
  await sees(page, "No sessions yet");
  await look(page, "sessions-empty");
  await host.call("sessions.create", { key: "first" });
  await link(page, "agent:main:first").waitFor();
  await host.close();
  const next = await serve({}, { token: TOKEN, port: Number(new URL(url).port) });
  await sees(page, "No sessions yet");
  await next.host.call("sessions.create", { key: "second" });
  await link(page, "agent:main:second").waitFor();
});

it("shows a session, runs its plugins' actions, and labels, compacts, resets and deletes it", async () => {
  const plugins = [review(), discussing("https://forum.example/t/42")];
  const { page, host } = await dashboard("sessions/release", { plugins, model: () => "Two checks are still running." });
  await sees(page, "There is no such session");
  await host.chat.send("Is the release ready?", { sessionKey: KEY });
  await sees(page, "Two checks are still running.");
  expect(await link(page, "Open in the chat").getAttribute("href")).toBe(`#/chat/${encodeURIComponent(KEY)}`);

  await page.getByLabel("Label", { exact: true }).fill("Release 4.2");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Release 4.2" }).waitFor();
  await card(page, "Review").getByLabel("note", { exact: true }).fill("Ship it");
  await button(card(page, "Review"), "approve").click();
  await sees(card(page, "Review"), "Approved.");
  await sees(page.getByRole("table", { name: "Extensions" }), '"approved": "Ship it"');
  await button(card(page, "Signing keys"), "merge").click();
  await sees(page.getByRole("alert"), "The branch has conflicts.");
  await button(page, "Open the discussion").click();
  expect(await link(page, "https://forum.example/t/42").getAttribute("rel")).toBe("noreferrer");
  await look(page, "session");

  await answering(page, "Compact", "accept");
  await sees(page, /Compacted from|nothing to compact/);
  await answering(page, "Delete", "dismiss");
  expect(await answering(page, "Reset", "accept")).toContain(KEY);
  await sees(page, "No messages");
  expect(await page.getByRole("table", { name: "Extensions" }).count()).toBe(0);
  await answering(page, "Delete", "accept");
  await sees(page, "No sessions yet");
});

it("puts each descriptor on its own surface", async () => {
  const { page, host, url } = await dashboard("sessions", { plugins: [review()], model: () => "Hello." });
  await host.call("sessions.create", { key: KEY });
  for (const [route, label, answer] of [
    [`sessions/${KEY}`, "Signing keys", `In ${KEY}`],
    ["tools/lint", "Review tool", /^In /],
    [`chat/${KEY}`, "Review run", `In ${KEY}`],
    ["plugins/review", "Review settings", "In none"],
  ] as const) {
    await page.goto(`${url}/#/${route}`);
    if (route.startsWith("chat")) {
      await page.getByLabel("Your message").fill("Hi");
      await page.keyboard.press("Enter");
      await sees(page, "Hello.");
    }
    await button(card(page, label), "where").click();
    await sees(card(page, label), answer);
    await look(page, `descriptor-${route.split("/")[0]}`);
    expect(await page.getByRole("region", { name: /^(Review \w+|Signing keys)$/ }).count()).toBe(1);
  }
});

const thread = (threadId: string, name: unknown, more = {}) => ({
  ...{ threadId, name, cwd: "/home/ada/shop", status: "idle", updatedAt: Date.UTC(2026, 8, 1) },
  ...more,
});

it("lists a catalog's hosts as they finish, and searches, pages, reads, continues and archives", async () => {
  let finish = () => {};
  const slow = new Promise<void>((resolve) => (finish = resolve));
  let threads = [
    thread("t1", "Fix the checkout"),
    thread("t2", "Upgrade the database", { canArchive: false }),
    thread("t3", "Rename the cart"),
  ];
  const archived: unknown[] = [];
  const coder = entry((api) => {
    api.registerSessionCatalog({
      id: "coder",
      label: "Coder",
      list: async ({ search = "", cursors, onHost }) => {
        const found = threads.filter(({ name }) => String(name).includes(search));
        const page = cursors?.laptop
          ? { sessions: found.slice(2) }
          : { sessions: found.slice(0, 2), nextCursor: found[2] && "2" };
        const laptop = { hostId: "laptop", label: "Ada's laptop", connected: true, ...page };
        onHost(laptop);
        await slow;
        const error = { code: "offline", message: "The node did not answer." };
        return [laptop, { hostId: "ci", label: "Build server", connected: false, sessions: [], error }];
      },
      read: async ({ cursor }) =>
        cursor
          ? { items: [{ type: "userMessage", text: "Hello" }] }
          : {
              items: [
                { type: "agentMessage", text: "It rounds twice." },
                { type: "userMessage", text: "Why is the total off?" },
              ],
              nextCursor: "1",
            },
      continueSession: async ({ threadId }) => ({ sessionKey: `agent:main:${threadId}` }),
      archive: async (params) => {
        archived.push(params);
        threads = threads.filter(({ threadId }) => threadId !== params.threadId);
        return { ok: true };
      },
    });
    api.registerSessionCatalog({
      id: "old",
      label: "Archive",
      list: () => Promise.reject(new Error("disk gone")),
      read: () => {},
    });
  });
  const { page } = await dashboard("sessions", { plugins: [coder] });
  await link(page, "Archive").click();
  await sees(page.getByRole("alert"), "disk gone");
  await link(page, "Coder").click();
  await link(page, "Fix the checkout").waitFor();
  expect(await card(page, "Build server").count()).toBe(0);
  finish();
  await sees(card(page, "Build server"), "The node did not answer.");
  await look(page, "catalog");
  await button(page, "Older").click();
  await expect.poll(() => titles(page)).toEqual(["Rename the cart"]);
  await button(page, "Newer").click();

  await link(page, "Fix the checkout").click();
  await sees(page, "It rounds twice.");
  expect(await page.getByRole("definition").allTextContents()).toEqual(["Why is the total off?", "It rounds twice."]);
  await look(page, "catalog-thread");
  await button(page, "Older").click();
  await sees(page, "Hello");
  expect(await answering(page, "Archive", "accept")).toContain("no other program");
  await link(page, "Rename the cart").waitFor();
  expect(archived).toMatchObject([{ hostId: "laptop", threadId: "t1", confirmNoOtherRunner: true }]);

  await page.getByRole("searchbox").fill("Upgrade");
  await link(page, "Rename the cart").waitFor({ state: "detached" });
  await link(page, "Upgrade the database").click();
  await sees(page, "It rounds twice.");
  expect(await button(page, "Archive").count()).toBe(0);
  await button(page, "Continue in the chat").click();
  await page.waitForURL(/#\/chat\/agent%3Amain%3At2$/);
});

it("keeps markup as text, links no script, and bears any shape", async () => {
  const vnode = { type: "img", props: { src: "x" } };
  const odd = entry((api) =>
    api.registerSessionCatalog({
      id: "a/b",
      label: markup("catalog"),
      list: async () => [
        {
          hostId: "h/1",
          label: markup("host"),
          sessions: [thread("t", markup("thread"), { cwd: vnode, status: markup("status") }), null, thread("u", vnode)],
        },
        { label: vnode, sessions: 7, error: vnode },
      ],
      read: async () => ({ items: [{ type: markup("type"), text: markup("item") }, null, { text: vnode }] }),
    }),
  );
  const plugins = [review(markup), odd, discussing("javascript:window.pwned=1")];
  const { page, host } = await dashboard("sessions", { plugins, model: () => markup("answer") });
  const isPlain = async (name: string) => {
    await sees(page, markup(name));
    expect(await page.locator('main :is(img, b, iframe, [href^="javascript"])').count()).toBe(0);
    await look(page, `sessions-markup-${name}`);
  };
  await host.chat.send(markup("question"), { sessionKey: KEY });
  await isPlain("question");
  await link(page, markup("question")).click();
  await button(page, "merge").click();
  await sees(page, markup("The branch has conflicts."));
  await button(page, "Open the discussion").click();
  await sees(page, "no web address");
  await isPlain("answer");
  await link(page, "← Sessions").click();
  await link(page, markup("catalog")).click();
  await isPlain("host");
  await link(page, markup("thread")).click();
  await isPlain("item");
});

it("lets a read-only sign-in look, and says why it may not act", async () => {
  const { page, host } = await dashboard(`sessions/${KEY}`, { plugins: [review()], access: "Read only" });
  await host.call("sessions.create", { key: KEY });
  await card(page, "Review").waitFor();
  expect(await card(page, "Signing keys").count()).toBe(0);
  for (const name of ["Save", "Delete", "approve"]) {
    expect(await button(page, name).getAttribute("aria-disabled")).toBe("true");
    await button(page, name).press("Enter");
  }
  await expect.poll(() => page.getByText("This sign-in may not do that").count()).toBe(3);
  await look(page, "session-read-only");
  expect((await host.call("sessions.list")).totalCount).toBe(1);
});
