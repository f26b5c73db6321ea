import { expect, it } from "vitest";
import { dashboard, look, serve, signIn, TOKEN, visit } from "./support.js";

const heading = (page) => page.getByRole("heading", { level: 1 }).textContent();
const stored = (page) =>
  page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, document.cookie]));

it("asks for the token, refuses a wrong one, and keeps the right one until sign-out", async () => {
  const page = await visit((await serve()).url);
  await signIn(page, { token: "wrong" });
  await page.getByRole("alert").getByText("is not the gateway's").waitFor();
  await look(page, "sign-in");
  expect(await stored(page)).not.toContain("wrong");

  await signIn(page);
  await expect.poll(() => heading(page)).toBe("Plugins");
  await page.reload();
  await expect.poll(() => heading(page)).toBe("Plugins");

  await page.getByRole("link", { name: "Chat" }).click();
  await page.getByRole("main").locator("textarea").fill("an unsent thought");
  await expect.poll(() => stored(page)).toContain("unsent");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token or password").waitFor();
  expect(await stored(page)).not.toMatch(new RegExp(`${TOKEN}|unsent`));
});

it("asks for nothing where the gateway has no secret", async () => {
  const page = await visit((await serve({}, { auth: "none" })).url);
  await expect.poll(() => heading(page)).toBe("Plugins");
});

it("is worked by keyboard alone", async () => {
  const page = await visit((await serve()).url);
  await expect.poll(() => page.evaluate(() => document.activeElement?.id)).toBe("secret");
  await page.keyboard.type(`${TOKEN}\n`);
  await expect.poll(() => heading(page)).toBe("Plugins");
  await page.getByRole("button", { name: "Skip to the content" }).focus();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect.poll(() => heading(page)).toBe("Tools");
  expect(await page.evaluate(() => document.activeElement?.tagName)).toBe("MAIN");
});

it("follows the system's theme unless one is chosen, and folds its menu on a phone", async () => {
  const { page } = await dashboard("nowhere/%E0");
  await page.getByText("There is no such screen").waitFor();
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await ground();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await ground()).not.toBe(light);
  await page.getByLabel("Theme").selectOption("light");
  await expect.poll(ground).toBe(light);
  await page.getByLabel("Theme").selectOption("system");
  await look(page, "not-found");

  await page.setViewportSize({ width: 375, height: 800 });
  const tools = page.getByRole("navigation").getByRole("link", { name: "Tools" });
  expect(await tools.isVisible()).toBe(false);
  await page.getByRole("button", { name: "Menu" }).click();
  await tools.click();
  await expect.poll(() => heading(page)).toBe("Tools");
  expect(await tools.isVisible()).toBe(false);
});

it("says when the gateway has gone, and comes back with it", async () => {
  const { page, host, url } = await dashboard("plugins");
  await host.close();
  const notice = page.getByText("Disconnected from the gateway");
  await notice.waitFor();
  await look(page, "disconnected");
  await serve({}, { token: TOKEN, port: Number(new URL(url).port) });
  await notice.waitFor({ state: "detached" });
});
