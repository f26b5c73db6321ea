import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { fakeChannel } from "../../src/adapters/testing/public.js";
import { resolver } from "../mcp/host.js";
import { stdioServer } from "../mcp/servers.js";
import { allowing, fakeNode } from "../nodes/support.js";
import { inline } from "../support/host.js";
import { cloud, pluginOf, profiles, throws } from "../workers/support.js";
import { dashboard, look, markup, TOKEN } from "./support.js";

const row = (page: Page, table: string, text: string) =>
  page.getByRole("table", { name: table, exact: true }).getByRole("row").filter({ hasText: text });
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const sees = (within, text: string | RegExp) => within.getByText(text).first().waitFor();
const go = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
const confirming = (page: Page) => page.on("dialog", (dialog) => dialog.accept());
const nodeAt = (url: string, given: any) => fakeNode({ ws: url.replace("http", "ws") }, { token: TOKEN, ...given });
const PAIRED = { channels: { fake: { dmPolicy: "pairing" } } };

const channel = (id: string, label: string, members: any) => {
  const config = { listAccountIds: () => ["default"], resolveAccount: () => ({}), ...members.config };
  const plugin = { id, meta: { id, label }, capabilities: { chatTypes: ["direct"] }, ...members, config };
  return inline(`${id}-plugin`, (api) => api.registerChannel({ plugin }), { channels: [id] });
};

const job = (name: string, more = {}) => ({
  name,
  schedule: { kind: "every", everyMs: 5_400_000 },
  payload: { kind: "agentTurn", message: "Summarise yesterday." },
  ...more,
});

it("says how to begin on each empty screen", async () => {
  const { page } = await dashboard("plugins");
  for (const [screen, hint] of Object.entries({
    Channels: "chela channels add",
    "MCP servers": "mcp.servers",
    Workers: "cloudWorkers.profiles",
    Nodes: "chela node run --url ws://",
    Cron: "chela cron add",
  })) {
    await go(page, screen);
    await sees(page, hint);
    await look(page, `status-empty-${screen.slice(0, 3).toLowerCase()}`);
  }
});

it("shows channels' accounts, stops, starts and probes one, and settles pairing requests", async () => {
  const fake = fakeChannel();
  const irc = channel("irc", "IRC", {
    gateway: { startAccount: () => Promise.reject(new Error("The server refused the password.")) },
    status: { probeAccount: () => ({ ok: false, error: "irc.example.org did not answer" }) },
  });
  const matrix = channel("matrix", "Matrix", { config: { isConfigured: () => false } });
  const config = { channels: { ...PAIRED.channels, irc: { nick: "bot" }, matrix: { room: "ops" } } };
  const { page } = await dashboard("channels", { plugins: [fake.plugin, irc, matrix], config });
  await sees(row(page, "Accounts", "Fake"), "Connected");
  await sees(page.getByRole("alert"), "The server refused the password.");
  await sees(page, "chela channels add --channel matrix");
  expect(await row(page, "Accounts", "IRC").getByRole("link").getAttribute("href")).toBe("#/plugins/irc-plugin");
  await press(page, "Probe IRC");
  await sees(page, "The probe failed: irc.example.org did not answer");

  for (const from of ["alice", "mallory"]) await fake.receive({ from, text: "Hello" });
  await row(page, "Pairing requests", "mallory").waitFor();
  await look(page, "status-channels");
  await press(page, "Approve alice");
  await press(page, "Dismiss mallory");
  await sees(page, "Nobody is waiting");
  expect(JSON.stringify(await fake.receive({ from: "alice", text: "/help" }))).not.toContain("Your id");
  expect(JSON.stringify(await fake.receive({ from: "mallory", text: "/help" }))).toContain("Your id");
  await row(page, "Accounts", "Fake").locator('[data-label="Last in"] time').waitFor();

  await press(page, "Stop Fake");
  await sees(row(page, "Accounts", "Fake"), "Stopped");
  await expect(fake.receive({ from: "alice", text: "Hello" })).rejects.toThrow("is not running");
  await page.keyboard.press("Enter");
  await sees(row(page, "Accounts", "Fake"), "Connected");
});

it("shows MCP servers without starting them, and checks one", async () => {
  const servers = {
    files: stdioServer(),
    search: { command: "no-such-search-server" },
    mail: {},
    wiki: { url: "https://wiki.example/mcp", auth: "oauth" },
    archive: { ...stdioServer(), enabled: false },
  };
  const { page } = await dashboard("mcp", { plugins: [resolver(() => null)], config: { mcp: { servers } } });
  await sees(row(page, "MCP servers", "files"), "Idle");
  await sees(page.getByRole("alert"), "mcp_auth_unsupported");
  expect(await row(page, "MCP servers", "Per requester").getByRole("link").getAttribute("href")).toBe(
    "#/plugins/vault",
  );
  await press(page, "Check files");
  await press(page, "Check search");
  await sees(row(page, "MCP servers", "Connections: 1 ready"), "files__echo");
  await sees(page.getByRole("alert"), "no-such-search-server");
  await look(page, "status-mcp");
});

it("creates one worker however often a failed create is repeated, and destroys it only when confirmed", async () => {
  const lab = cloud();
  const { page, host } = await dashboard("workers", { plugins: [pluginOf(lab.provider)], config: profiles() });
  const asking = (answer: "accept" | "dismiss", button: string) => {
    page.once("dialog", (dialog) => dialog[answer]());
    return press(page, button);
  };
  await host.workers.create("other", "earlier");
  await host.clock.advance(180_000);
  lab.next("provision", throws("The quota is used up."));
  await asking("accept", "Create a worker from dev");
  await sees(page, "The host keeps trying.");
  await sees(row(page, "Workers", "other"), "3 minutes");
  expect(await row(page, "Profiles", "dev").getByRole("link").getAttribute("href")).toBe("#/plugins/cloud");
  await look(page, "status-workers");
  await asking("accept", "Create a worker from dev");
  await sees(row(page, "Workers", "dev"), "Ready");
  const made = (await host.workers.list()).filter(({ profileId }) => profileId === "dev");
  expect(made).toHaveLength(1);

  await asking("dismiss", `Destroy ${made[0].id}`);
  expect(lab.names()).not.toContain("destroy");
  await asking("accept", `Destroy ${made[0].id}`);
  await sees(row(page, "Workers", "dev"), "Destroyed");
  expect(lab.machines.size).toBe(1);
});

it("pairs, rejects and removes nodes, and names the setting that allows a command", async () => {
  const { page, host, url } = await dashboard("nodes", { config: allowing("disk.space") });
  confirming(page);
  await nodeAt(url, { displayName: "attic", commands: ["disk.space", "door.open"], caps: ["disk"] });
  await nodeAt(url, { displayName: "laptop", platform: "macos", commands: ["screen.snapshot"] });
  await sees(row(page, "Nodes", "attic"), "Not yet approved");
  await press(page, "Approve attic");
  await sees(page, "attic: door.open is not allowed on the platform linux");
  await sees(page, "gateway.nodes.commands.allow");
  await look(page, "status-nodes");
  await press(page, "Reject laptop");
  await sees(page, "No node is waiting");
  expect((await host.call("node.pair.list", {})).paired).toMatchObject([{ displayName: "attic" }]);
  await press(page, "Remove attic");
  await expect.poll(async () => (await host.call("node.pair.list", {})).paired).toEqual([]);
});

it("runs, disables and removes jobs, and shows a job's runs", async () => {
  let isDown = true;
  const model = () => {
    if (isDown) throw new Error("The model is out of credit.");
    return "Three deploys, and no incident.";
  };
  const { page, host } = await dashboard("cron", { model });
  confirming(page);
  const schedule = { kind: "cron", expr: "0 9 * * 1-5", tz: "Europe/Paris" };
  const { id } = await host.call("cron.add", job("standup", { schedule }));
  await host.call("cron.add", job("inbox sweep"));
  await sees(row(page, "Jobs", "standup"), "Every Monday to Friday at 09:00");
  await sees(row(page, "Jobs", "inbox sweep"), "Every 1 hour 30 minutes");
  await press(page, "Run now: standup");
  await sees(row(page, "Jobs", "standup"), "out of credit");
  await press(page, "Disable inbox sweep");
  await sees(row(page, "Jobs", "inbox sweep"), "Disabled");
  await look(page, "status-cron");
  await press(page, "Show the failed jobs");
  await row(page, "Jobs", "inbox sweep").waitFor({ state: "detached" });

  await page.getByRole("link", { name: "standup" }).click();
  await sees(page, `chela cron edit ${id}`);
  isDown = false;
  await host.clock.advance(60_000);
  await press(page, "Run now: standup");
  await sees(row(page, "Recent runs", "Succeeded"), "Three deploys");
  await sees(row(page, "Recent runs", "Failed"), "out of credit");
  await look(page, "status-cron-job");
  await press(page, "Remove standup");
  await press(page, "Enable inbox sweep");
  await expect.poll(async () => (await host.call("cron.list", {})).jobs).toMatchObject([{ name: "inbox sweep" }]);
});

it("says why the scheduler is off, and pages and searches jobs on the server", async () => {
  const { page, host } = await dashboard("cron", { config: { cron: { enabled: false } } });
  confirming(page);
  for (let at = 100; at <= 150; at++) await host.call("cron.add", job(`job ${at}`));
  await sees(page, "cron.enabled: false");
  await sees(page, "1 to 50 of 51");
  await page.getByLabel("Search jobs").fill("job 150");
  await row(page, "Jobs", "job 150").waitFor();
  await page.getByLabel("Search jobs").fill("");
  await press(page, "Next");
  await sees(page, "51 to 51 of 51");
  expect(await page.evaluate(() => document.activeElement?.textContent)).toBe("Next");
  await press(page, "Remove job 150");
  await row(page, "Jobs", "job 100").waitFor();
});

it("shows markup and odd shapes as text to a read-only sign-in, which can change nothing", async () => {
  const odd = { type: "b", props: { children: "odd" } };
  const hostile = channel("odd", markup("channel"), {
    status: {
      buildAccountSnapshot: () => ({ name: odd, lastError: { message: markup("error") }, lastInboundAt: odd }),
      collectStatusIssues: () => [null, { channel: odd, message: markup("issue"), fix: odd }],
    },
  });
  const lab = cloud();
  const config = {
    channels: { odd: { on: true } },
    mcp: { servers: { [markup("server")]: stdioServer() } },
    cloudWorkers: { profiles: { [markup("profile")]: { provider: "cloud" } } },
  };
  const plugins = [hostile, pluginOf(lab.provider)];
  const { page, host, url } = await dashboard("plugins", { access: "Read only", plugins, config });
  lab.next("provision", throws(markup("refusal")));
  await host.workers.create(markup("profile"), "key").catch(() => {});
  await nodeAt(url, { displayName: markup("node"), commands: ["<b>run</b>"] });
  await host.call("cron.add", job(markup("job")));

  for (const [screen, texts, button] of [
    ["Channels", ["channel", "error", "issue"], /^St(op|art) /],
    ["MCP servers", ["server"], /^Check /],
    ["Workers", ["profile", "refusal"], /^Destroy /],
    // Its refusal is that of the pairing requests.
    ["Nodes", ["node"], undefined],
    ["Cron", ["job"], /^Remove /],
  ] as const) {
    await go(page, screen);
    for (const text of texts) await sees(page, markup(text));
    if (button) {
      const dimmed = page.getByRole("button", { name: button });
      expect(await dimmed.getAttribute("aria-disabled")).toBe("true");
      await dimmed.press("Enter");
    }
    await sees(button ? page.getByRole("table") : page, "This sign-in may not do that");
    expect(await page.locator("main :is(img, b)").count()).toBe(0);
    await look(page, `status-read-only-${screen.slice(0, 3).toLowerCase()}`);
  }
  expect(lab.names()).not.toContain("destroy");
  expect((await host.call("cron.status", {})).jobs).toBe(1);
});
