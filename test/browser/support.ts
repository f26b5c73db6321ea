import { existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { hostWith } from "../support/kit.js";

export const TOKEN = "a-token-for-the-browser";

/** Runs a script if it is ever taken for HTML. */
export const markup = (name: string) => `<img src=x onerror="window.pwned=1"><b>${name}</b>`;

export const executablePath =
  process.env.CHELA_TEST_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);

export const launch = (args: string[] = []) => {
  if (!executablePath) throw new Error("Put chromium on the PATH, or name it in CHELA_TEST_CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...args] });
};

let shared: Promise<Browser> | undefined;
const sharedBrowser = () => (shared ??= launch());
afterAll(async () => (await shared)?.close());

/** A test host behind a real gateway. `options` are those of the test kit. */
export const serve = async (options: any = {}, listen: any = { token: TOKEN }) => {
  const host = await hostWith(options);
  const { url } = await host.listen({ port: 0, ...listen });
  return { host, url: url as string };
};

/** A new page. Its test fails if a script throws, the policy is broken, another origin is asked, or a URL has the token. */
export const visit = async (url: string, { browser = undefined as Browser | undefined, ...context } = {}) => {
  const session = await (browser ?? (await sharedBrowser())).newContext({
    viewport: { width: 1280, height: 800 },
    ...context,
  });
  const page = await session.newPage();
  page.setDefaultTimeout(20_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
  const asked = (address: string) => {
    if (new URL(address).host !== new URL(url).host || address.includes(TOKEN)) faults.push(`It asked for ${address}`);
  };
  page.on("request", (request) => asked(request.url())).on("websocket", (socket) => asked(socket.url()));
  onTestFinished(async () => {
    if (await page.evaluate(() => "pwned" in window).catch(() => false)) faults.push("Markup was run.");
    await session.close().catch(() => {});
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
};

export const signIn = async (page: Page, { access = "Admin", token = TOKEN } = {}) => {
  await page.getByLabel("Token or password").fill(token);
  await page.getByRole("radio", { name: access }).check();
  await page.getByRole("button", { name: "Sign in" }).click();
};

/** Signed in at `route`, such as `tools/echo`. */
export const dashboard = async (route: string, { access = "Admin", ...options }: any = {}) => {
  const { host, url } = await serve(options);
  const page = await visit(`${url}/#/${route}`);
  await signIn(page, { access });
  await page.getByRole("navigation", { name: "Screens" }).waitFor();
  return { host, url, page };
};

/** Checks that the screen fits a phone. With CHELA_TEST_SCREENSHOTS naming a folder, it also leaves two pictures there. */
export const look = async (page: Page, name: string) => {
  const folder = process.env.CHELA_TEST_SCREENSHOTS;
  if (folder) mkdirSync(folder, { recursive: true });
  for (const [width, colorScheme] of [
    [375, "dark"],
    [1280, "light"],
  ] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => scrollTo(0, 0));
    expect(await page.evaluate(() => document.documentElement.scrollWidth), `${name} overflows`).toBeLessThanOrEqual(
      width,
    );
    if (folder) await page.screenshot({ path: join(folder, `${name}-${width}.png`), fullPage: true });
  }
};
