import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { echoTool } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { withTabs } from "../ui/tab-plugins.js";
import { dashboard, executablePath, launch, look, markup, serve, signIn, TOKEN, visit } from "./support.js";

const MINUTE = 60_000;

/** Its script tells what the frame can reach. */
const SCRIPT = `
const tried = async (work) => { try { return await work(); } catch { return "refused"; } };
window.read = (path, init) => tried(async () => (await fetch(path, { credentials: "include", ...init })).status);
window.load = (src) => new Promise((done) => {
  const script = Object.assign(document.createElement("script"), { src });
  script.onload = script.onerror = ({ type }) => done(type);
  document.head.append(script);
});
window.reach = () => Promise.all([() => sessionStorage.length, () => document.cookie, () => parent.document.title].map(tried));
document.body.append("Ready in " + origin);`;

const board = (tab = {}, auth = "gateway") => {
  const seen: any[] = [];
  const handler = ({ method, url, headers }, response) => {
    seen.push({ method, url, headers });
    if (url.endsWith(".js"))
      response.writeHead(200, { "content-type": "text/javascript" }).end(url.endsWith("app.js") ? SCRIPT : "");
    else if (url.endsWith("/shared"))
      response
        .writeHead(200, { "access-control-allow-origin": "null", "access-control-allow-credentials": "true" })
        .end();
    else
      response.writeHead(200, { "content-type": "text/html" }).end('<p>Board</p><script src="/board/app.js"></script>');
  };
  return {
    seen,
    plugin: withTabs("board", [{ label: "Board", path: "/board/", ...tab }], { path: "/board", auth, handler }),
  };
};

const mounted = async (page) => {
  await page.frameLocator("iframe.tab-frame").getByText("Ready in null").waitFor();
  return (await page.locator("iframe.tab-frame").elementHandle()).contentFrame();
};
const links = (page, group: string) =>
  page.getByRole("list", { name: group }).locator('a[href^="#/tabs/"]').allInnerTexts();
const ownBrowser = async (...args: string[]) => {
  const browser = await launch(args);
  onTestFinished(() => browser.close());
  return browser;
};

it("frames a protected tab, which reads its own route, writes nothing and never sees the token", async () => {
  const { seen, plugin } = board();
  const { page, url } = await dashboard("tabs/board/main", { plugins: [plugin] });
  const frame = await mounted(page);
  expect(await page.locator("iframe").getAttribute("sandbox")).toBe("allow-scripts allow-forms");
  expect(frame.url()).toBe(`${url}/board/`);
  expect(await frame.evaluate("reach()")).toEqual(["refused", "refused", "refused"]);
  // A script may read an answer only where the plugin has shared it with every sandbox.
  expect(await frame.evaluate('Promise.all([read("/board/data"), read("/board/shared")])')).toEqual(["refused", 200]);
  await frame.evaluate('read("/board/shared", { method: "POST" })');
  expect(seen.filter(({ method }) => method !== "GET")).toEqual([]);
  expect(JSON.stringify(seen)).not.toMatch(new RegExp(`${TOKEN}|chela_tab_|probe`));
  const cookie = { path: "/board", httpOnly: true, secure: true, sameSite: "None" };
  expect(await page.context().cookies()).toMatchObject([cookie, cookie]);

  // In the place of the page, it would otherwise have the storage that holds the token.
  await page.goto(`${url}/board/`);
  await page.getByText("Board").waitFor();
  await expect(page.evaluate("sessionStorage.length")).rejects.toThrow("sandboxed");

  await page.goto(`${url}/#/tabs/board/main`);
  await mounted(page);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect.poll(() => page.context().cookies()).toEqual([]);
});

it("renews the grant under a frame that stays, and before it mounts one after a sleep", async () => {
  const { seen, plugin } = board();
  const { host, url } = await serve({ plugins: [plugin], config: { gateway: { controlUi: { basePath: "/ops/ui" } } } });
  const page = await visit(`${url}/ops/ui#/tabs/board/main`);
  await page.clock.install();
  await signIn(page, { access: "Read only" });
  const frame = await mounted(page);
  const renewal = () => page.waitForResponse(/chela-grant-probe/);
  const loads = () => seen.filter((request) => request.url === "/board/").length;

  await host.clock.advance(3 * MINUTE);
  await Promise.all([renewal(), page.clock.fastForward(3 * MINUTE)]);
  await host.clock.advance(3 * MINUTE);
  expect(await frame.evaluate('load("/board/late.js")')).toBe("load");
  expect(loads()).toBe(1);

  // In a sleep the time passes, and no timer fires.
  await page.clock.setSystemTime((await page.evaluate(() => Date.now())) + 6 * MINUTE);
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await expect.poll(loads).toBe(2);
  await mounted(page);
});

it("says so where the browser blocks cookies, and mounts nothing", async () => {
  const { seen, plugin } = board();
  const profile = scratch();
  writeFiles(profile, {
    "Default/Preferences": JSON.stringify({ profile: { default_content_setting_values: { cookies: 2 } } }),
  });
  const blocking = await chromium.launchPersistentContext(profile, { executablePath, args: ["--disable-gpu"] });
  onTestFinished(() => blocking.close());
  const { url } = await serve({ plugins: [plugin] });
  const page = await visit(`${url}/#/tabs/board/main`, { browser: blocking.browser() ?? undefined });
  await signIn(page);
  await page.getByText("the browser blocks its cookie").waitFor();
  await look(page, "tab-blocked");
  expect([await page.locator("iframe").count(), seen]).toEqual([0, []]);

  await Promise.all([page.waitForRequest(/_chela\/grants/), page.getByRole("button", { name: "Try again" }).click()]);
});

it("mounts no protected tab outside a secure context, but one that its plugin guards, with no grant", async () => {
  const open = withTabs("open", [{ path: "/open" }], { path: "/open", auth: "plugin" });
  const { seen, plugin } = board();
  const { url } = await serve({
    plugins: [plugin, open],
    config: { gateway: { controlUi: { allowedOrigins: ["*"] } } },
  });
  const browser = await ownBrowser("--host-resolver-rules=MAP gateway.test 127.0.0.1", "--no-proxy-server");
  const page = await visit(`${url.replace("127.0.0.1", "gateway.test")}/#/tabs/board/main`, { browser });
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await signIn(page);
  await page.getByText("This tab needs a secure context").waitFor();
  await look(page, "tab-insecure");
  expect([await page.locator("iframe").count(), seen]).toEqual([0, []]);

  await page.getByRole("link", { name: "open", exact: true }).click();
  await page.frameLocator("iframe").getByText("open").waitFor();
  expect(asked.filter((address) => /grants|probe/.test(address))).toEqual([]);
});

it("lists tabs by group and order, keeps their labels as text, and follows scopes and reloads", async () => {
  const hostile = { label: markup("label"), description: markup("about"), icon: "constructor", id: markup("id") };
  const others = withTabs("others", [
    { ...hostile, order: 2 },
    { id: "first", label: "First", order: -1, icon: "bar-chart" },
    { id: "agent", label: "Of the agent", group: "agent", description: { not: "text" } },
    { id: "secret", label: "For admins", requiredScopes: ["operator.admin"] },
  ]);
  const { seen, plugin } = board();
  const { page, host } = await dashboard("tabs/others/secret", { plugins: [plugin, others], access: "Read only" });
  await page.getByText("There is no such tab, or this sign-in may not see it").waitFor();
  await look(page, "tab-absent");
  await page.getByRole("link", { name: markup("label") }).click();
  await page.getByText("This tab has nothing to show").waitFor();
  expect(await page.getByRole("heading", { level: 1 }).textContent()).toBe(markup("label"));
  await page.getByText(markup("about")).waitFor();
  await look(page, "tab-no-path");
  expect((await links(page, "Control")).map((text) => text.trim())).toEqual(["First", "Board", markup("label")]);
  expect((await links(page, "Agent")).map((text) => text.trim())).toEqual(["Of the agent"]);

  await page.getByRole("link", { name: "Board", exact: true }).click();
  await mounted(page);
  await host.configure({ config: { plugins: { entries: { others: { enabled: false } } } } });
  await expect.poll(() => links(page, "Agent")).toEqual([]);
  await mounted(page);
  expect(seen.filter(({ url }) => url === "/board/")).toHaveLength(1);
  await host.configure({ config: { plugins: { entries: { board: { enabled: false } } } } });
  await page.getByText("There is no such tab").waitFor();
});

it("lets a tab read its route, and no more, where the gateway has no secret", async () => {
  const { seen, plugin } = board();
  const { url } = await serve({ plugins: [plugin] }, { auth: "none" });
  const frame = await mounted(await visit(`${url}/#/tabs/board/main`));
  expect(await frame.evaluate('read("/board/shared")')).toBe(200);
  await frame.evaluate('read("/board/shared", { method: "POST" })');
  expect(seen.filter(({ method }) => method !== "GET")).toEqual([]);
});

it("runs no script under embedSandbox strict", async () => {
  const config = { gateway: { controlUi: { embedSandbox: "strict" } } };
  const { url } = await serve({ plugins: [board().plugin], config }, { auth: "none" });
  const page = await visit(`${url}/#/tabs/board/main`);
  await page.frameLocator("iframe.tab-frame").getByText("Board").waitFor();
  expect(await page.locator("iframe.tab-frame").getAttribute("sandbox")).toBe("");
});

it("shows the example plugin's tab, with its style sheet and its link", async () => {
  const options = { plugins: ["examples/plugins/tool-log"], tools: [echoTool("word_count"), echoTool("disk_space")] };
  const { page, host } = await dashboard("tabs/tool-log/calls", options);
  const frame = page.frameLocator("iframe.tab-frame");
  await frame.getByText("Outcome").waitFor();
  for (const name of ["word_count", "disk_space"]) await host.tools.invoke(name, {});
  await host.idle();
  await frame.getByRole("link", { name: "Refresh" }).click();
  await frame.getByText("disk_space").waitFor();
  await expect
    .poll(() => frame.locator("table").evaluate((table) => getComputedStyle(table).borderCollapse))
    .toBe("collapse");
  await look(page, "tab");
});
