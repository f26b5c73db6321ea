import { once } from "node:events";
import { expect, it } from "vitest";
import { echoTool, inline } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { dashboard, look, markup, serve, signIn, visit } from "./support.js";

const plugin = (id: string, name: string, register, manifest = {}) =>
  inline(id, register, { name, version: "1.4.0", ...manifest });
const withTool = (id: string, name: string, manifest = {}) =>
  plugin(id, name, (api) => api.registerTool(echoTool(id)), { contracts: { tools: [id] }, ...manifest });

const notes = plugin(
  "notes",
  "Notes",
  (api) => {
    api.registerTool(echoTool("notes_search"));
    api.on("before_tool_call", () => {}, { priority: 20 });
    api.registerHttpRoute({ path: "/notes", auth: "gateway", handler: () => true });
    api.registerService({ id: "indexer", start() {} });
  },
  {
    description: "Keeps notes, and searches them.",
    contracts: { tools: ["notes_search"] },
    configSchema: { type: "object", properties: { folder: { type: "string" } } },
  },
);

/** Its tool answers with its settings. */
const tracker = plugin(
  "tracker",
  "Issue tracker",
  (api) => api.registerTool(echoTool("tracker", { execute: () => ({ content: [], details: api.pluginConfig }) })),
  {
    description: "Files and updates issues.",
    contracts: { tools: ["tracker"] },
    configSchema: {
      type: "object",
      additionalProperties: false,
      required: ["team"],
      properties: {
        team: { type: "string", title: "Team", description: "The team that new issues go to." },
        apiKey: { type: ["string", "object"] },
        pageSize: { type: "integer", minimum: 1, maximum: 100, default: 25 },
        notify: { type: "boolean", default: true },
        mode: { anyOf: [{ const: "read" }, { const: "write" }] },
        labels: { type: "array", items: { type: "string" } },
        headers: { type: "object", additionalProperties: { type: "string" } },
        retry: { $ref: "#/$defs/retry" },
      },
      $defs: { retry: { type: "object", properties: { times: { type: "integer" }, next: { $ref: "#/$defs/retry" } } } },
    },
    uiHints: {
      apiKey: { label: "API key", sensitive: true, help: "From the tracker's settings page." },
      retry: { advanced: true },
    },
  },
);

const entries = (all) => ({ plugins: { entries: all } });
const rows = (page) => page.getByRole("table", { name: "Plugins" }).locator("tbody tr");
const field = (page, label: string) => page.getByLabel(label, { exact: true });
const press = (page, name: string) => page.getByRole("button", { name, exact: true }).click();
const sees = (page, text: string | RegExp) => page.getByText(text).first().waitFor();
const settingsOf = async (host) => (await host.tools.invoke("tracker")).details;

it("lists problems first, and says of each plugin why it does nothing", async () => {
  const { page, host } = await dashboard("plugins", {
    plugins: [
      notes,
      tracker,
      plugin("calendar", "Calendar", () => {
        throw new Error("The calendar's database is locked");
      }),
      plugin("memo", "Memo", (api) => api.registerService({ id: "sync", start() {} }), {
        contracts: { tools: ["memo"] },
      }),
      plugin("quiet", "Standup bot", () => {}),
      plugin("recall", "Recall", (api) => api.registerContextEngine("other", () => ({}))),
      plugin("shell", "Shell guard", (api) => {
        api.on("resolve_exec_env", () => {});
        api.on("befor_tool_call", () => {});
        api.registerService({ id: "audit", start() {} });
      }),
      withTool("weather", "Weather", { activation: { onStartup: false } }),
      plugin("dormant", "Dormant", () => {}, { activation: { onStartup: false } }),
      withTool("voice", "Voice calls"),
    ],
    // The kit would grant a hook setting, which makes a plugin load for the first tool call.
    config: entries({ voice: { enabled: false }, wether: {}, dormant: { hooks: { allowConversationAccess: false } } }),
  });
  await sees(page, 'Did you mean "weather"?');
  const states = () => rows(page).locator("a, .badge").allTextContents();
  expect((await states()).join()).toBe(
    "Calendar,Failed to load,Issue tracker,Bad config,Dormant,Never loads,Memo,Gives no tools,Recall,Not in its slot," +
      "Shell guard,Needs attention,Standup bot,Does nothing,Notes,Running,Weather,Waiting,Voice calls,Disabled",
  );
  expect(await rows(page).nth(1).textContent()).toMatch(
    /team is required.*Fix: Correct plugins.entries.tracker.config.team/,
  );
  await sees(page, "or weather is called");
  await look(page, "plugins");

  await press(page, "1 Disabled");
  await expect.poll(states).toEqual(["Voice calls", "Disabled"]);
  await page.getByLabel("Search plugins").fill("notes_search");
  await sees(page, "No plugin matches");
  await press(page, "1 Disabled");
  await page.getByRole("link", { name: "Notes" }).click();
  await sees(page, "priority 20");
  expect(await page.getByRole("link", { name: "notes_search" }).getAttribute("href")).toBe("#/tools/notes_search");
  await field(page, "folder").waitFor();
  await look(page, "plugin-running");

  const open = (id: string) => page.evaluate((hash) => location.assign(hash), `#/plugins/${id}`);
  await open("shell");
  await sees(page, "Inactive");
  await look(page, "plugin-warnings");
  await open("calendar");
  await sees(page, "Failed to load");
  await press(page, "Reload");
  await sees(page, /was not reloaded.*database is locked/);
  await open("voice");
  await sees(page, "plugins.entries.voice.enabled is false");
  await press(page, "Enable");
  await sees(page, "It has 1 registration in use.");
  await host.tools.invoke("voice");
  expect(await page.evaluate(() => document.activeElement?.textContent)).toBe("Disable");
  await page.keyboard.press("Enter");
  await sees(page, "plugins.entries.voice.enabled is false");
  await expect(host.tools.invoke("voice")).rejects.toMatchObject({ code: "tool_not_found" });
  await open("nobody");
  await sees(page, "There is no such plugin");
});

const channel = (id: string, members, manifest = {}) => {
  const config = { listAccountIds: () => ["default"], resolveAccount: () => ({}), ...members.config };
  const own = { id, meta: { id, label: id }, capabilities: { chatTypes: ["direct"] }, ...members, config };
  return plugin(id, id, (api) => api.registerChannel({ plugin: own }), { channels: [id], ...manifest });
};

it("judges a channel's plugin by its accounts, and says where their settings are", async () => {
  const { page } = await dashboard("plugins", {
    plugins: [
      channel("up", { gateway: { startAccount: ({ abortSignal }) => once(abortSignal, "abort") } }),
      channel("down", { gateway: { startAccount: () => Promise.reject(new Error("connection refused")) } }),
      channel("unset", { config: { isConfigured: () => false } }),
      ...["lazy", "lazier"].map((id) => channel(id, {}, { activation: { onStartup: false } })),
    ],
    config: { channels: { up: { nick: "a" }, down: { nick: "b" } } },
  });
  await sees(page, "down: connection refused");
  expect((await rows(page).locator("a, .badge").allTextContents()).join()).toBe(
    "down,Channel is down,up,Running,lazier,Waiting,lazy,Waiting,unset,Channel is off",
  );
  await page.getByRole("link", { name: "down" }).click();
  await sees(page, "Channel is down");
  await sees(page, "chela channels add --channel down");
  await look(page, "plugin-channel");

  // This first look loads the waiting ones, and still lists each once.
  await page.getByRole("link", { name: "See how its accounts are" }).click();
  const accounts = page.getByRole("table", { name: "Accounts" }).locator("strong");
  await accounts.first().waitFor();
  expect((await accounts.allTextContents()).sort()).toEqual(["down", "lazier", "lazy", "unset", "up"]);
});

it("enables by name a plugin that was refused for being on only by default", async () => {
  const folder = scratch();
  writeFiles(folder, {
    "openclaw.plugin.json": JSON.stringify({
      id: "gate",
      contracts: { trustedToolPolicies: ["all"] },
      configSchema: { type: "object", properties: { appSecret: { type: "string" } } },
    }),
    "index.js": `export default (api) => api.registerTrustedToolPolicy({ id: "all", description: "All", evaluate() {} });`,
  });
  const { page } = await dashboard("plugins/gate", { config: { plugins: { load: { paths: [folder] } } } });
  await sees(page, "only a plugin that is explicitly enabled");
  await press(page, "Enable explicitly");
  await sees(page, "It has 1 registration in use.");
  expect(await page.getByRole("button", { name: "Enable explicitly" }).count()).toBe(0);
  expect(await field(page, "appSecret").getAttribute("type")).toBe("password");
});

it("mends a plugin through its form, and is never sent a secret", async () => {
  const config = { apiKey: "hush-stored", pageSize: 500, teem: "core", headers: { Authorization: "hush-header" } };
  const { host, url } = await serve({ plugins: [notes, tracker], config: entries({ tracker: { config } }) });
  const page = await visit(`${url}/#/plugins/tracker`);
  const frames: string[] = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(String(payload))));
  await signIn(page);
  await sees(page, "Bad config");
  await press(page, "Save");
  await sees(page, "This must be <= 100.");
  for (const label of ["Team", "pageSize", "teem"])
    expect(await field(page, label).getAttribute("aria-invalid")).toBe("true");
  await look(page, "plugin-bad-config");

  await press(page, "Remove teem");
  await field(page, "pageSize").fill("many");
  await press(page, "Save");
  await sees(page, "This is not a number.");
  await field(page, "pageSize").fill("");
  await field(page, "notify").selectOption("false");
  await field(page, "API key").fill("second thoughts");
  await field(page, "API key").fill("");
  for (const [index, text] of ["bug", "chore"].entries()) {
    await press(page, "Add to labels");
    await field(page, `Item ${index + 1}`).fill(text);
  }
  await press(page, "Remove Item 1");
  await field(page, "New key in headers").fill("Accept");
  await page.keyboard.press("Enter");
  await field(page, "Accept").fill("text/plain");
  await page.getByText("Advanced").click();
  await press(page, "Fill in next");
  await field(page, "times").last().fill("3");
  await field(page, "Team").fill("core");
  await page.keyboard.press("Enter");
  await sees(page, "Saved. The plugin was reloaded.");
  await sees(page, "It has 1 registration in use.");
  expect(await settingsOf(host)).toEqual({
    team: "core",
    apiKey: "hush-stored",
    pageSize: 25,
    notify: false,
    labels: ["chore"],
    headers: { Authorization: "hush-header", Accept: "text/plain" },
    retry: { next: { times: 3 } },
  });
  await look(page, "plugin-mended");

  await field(page, "API key").fill("hush-typed");
  await press(page, "Save");
  await sees(page, "Saved.");
  expect((await settingsOf(host)).apiKey).toBe("hush-typed");
  expect(await field(page, "API key").inputValue()).toBe("");

  await press(page, "Clear API key");
  await press(page, "Edit as JSON");
  expect(JSON.parse(await field(page, "JSON").inputValue())).not.toHaveProperty("apiKey");
  await field(page, "JSON").fill('{ "team": "web", "mode": "read" }');
  await press(page, "Edit as fields");
  expect(await field(page, "Team").inputValue()).toBe("web");
  await press(page, "Save");
  await sees(page, "Saved.");
  expect(await settingsOf(host)).toEqual({ team: "web", mode: "read", pageSize: 25, notify: true });
  expect(frames.join()).toContain("__OPENCLAW_REDACTED__");
  expect(frames.join()).not.toContain("hush");
});

it("follows a change made elsewhere, but not over what is being typed", async () => {
  const { page, host } = await dashboard("plugins/tracker", { plugins: [tracker], pluginConfig: { team: "one" } });
  await expect.poll(() => field(page, "Team").inputValue()).toBe("one");
  await host.configure({ pluginConfig: { team: "two" } });
  await expect.poll(() => field(page, "Team").inputValue()).toBe("two");

  await field(page, "Team").fill("mine");
  await host.configure({ pluginConfig: { team: "three" } });
  await sees(page, "These settings were changed elsewhere");
  expect(await field(page, "Team").inputValue()).toBe("mine");
  await press(page, "Save");
  await sees(page, "config_conflict");
  await press(page, "Discard changes");
  await expect.poll(() => field(page, "Team").inputValue()).toBe("three");
});

it("shows markup as text, and survives values of the wrong shape", async () => {
  const vnode = { type: "img", props: { src: "x", onerror: "window.pwned=1" } };
  const hostile = {
    entry: {
      id: "hostile",
      name: markup("name"),
      description: markup("about"),
      register(api) {
        api.registerService({ id: markup("service"), start() {} });
        api.on(markup("hook"), () => {});
      },
    },
    manifest: {
      version: markup("version"),
      configSchema: {
        type: "object",
        properties: {
          [markup("key")]: { type: "string", default: markup("default") },
          pick: { title: markup("title"), description: markup("description"), enum: [markup("choice"), vnode] },
          hinted: { type: "string" },
          odd: { type: "string", title: vnode, description: vnode },
        },
      },
      uiHints: {
        hinted: { label: markup("label"), help: markup("help"), placeholder: markup("placeholder") },
        odd: { label: vnode, help: [vnode] },
      },
    },
  };
  const odd = { id: "odd", name: vnode, description: vnode, version: vnode, register() {} };
  const { page } = await dashboard("plugins", { plugins: [hostile, odd] });
  await page.getByRole("link", { name: markup("name") }).click();
  await field(page, markup("label")).waitFor();
  const text = await page.getByRole("main").textContent();
  for (const name of "name about version service hook key title description choice help".split(" "))
    expect(text).toContain(markup(name));
  expect(await page.locator("main img").count()).toBe(0);
  await look(page, "plugin-markup");
});

it("shows a read-only sign-in the state, and neither the settings nor a way to change it", async () => {
  const { page, host } = await dashboard("plugins/notes", { plugins: [notes], access: "Read only" });
  await sees(page, "Only an admin sees a plugin's settings");
  await page.getByRole("button", { name: "Disable" }).click({ force: true });
  await sees(page, "This sign-in may not do that");
  await host.tools.invoke("notes_search");
  await look(page, "plugin-read-only");
});

it("shows one page of 200 plugins, and finds any of them", async () => {
  const plugins = Array.from({ length: 200 }, (_, index) => withTool(`p${index + 100}`, `Plugin ${index + 100}`));
  const { page } = await dashboard("plugins", { plugins });
  await sees(page, "1 to 50 of 200");
  expect(await rows(page).count()).toBe(50);
  await page.getByLabel("Search plugins").fill("p299");
  await expect.poll(() => rows(page).getByRole("link").allTextContents()).toEqual(["Plugin 299"]);
});
