// The Control UI in Chromium. Times are taken inside the page, so that the driver's own delays are not in them.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { idOf } from "../hosts/plugins.mjs";
import { labelOf } from "../hosts/sessions.mjs";
import { median } from "./median.mjs";

export const PAGE_ROWS = 50;

const STEP_LIMIT_MS = 60_000;

export const findChromium = () =>
  process.env.CHELA_TEST_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);

/** From the click or the key that `act` makes, until a frame with `text` has been drawn. */
const timeUntil = async (page, text, act) => {
  await page.evaluate(
    ([text, limitMs]) => {
      let began;
      for (const type of ["click", "input"]) addEventListener(type, (event) => (began ??= event.timeStamp), true);
      window.step = new Promise((resolve, reject) => {
        setTimeout(reject, limitMs, new Error(`The page never showed "${text}".`));
        const look = () =>
          document.querySelector("main").textContent.includes(text)
            ? setTimeout(() => resolve(performance.now() - began))
            : requestAnimationFrame(look);
        look();
      });
    },
    [text, STEP_LIMIT_MS],
  );
  await act();
  return page.evaluate(() => window.step);
};

/** One operator's visit, with nothing cached. */
const visit = async (browser, { port, token }, sessions) => {
  const page = await browser.newPage();
  await page.addInitScript(() => {
    window.longestTask = 0;
    new PerformanceObserver((tasks) => {
      window.longestTask = Math.max(window.longestTask, ...tasks.getEntries().map(({ duration }) => duration));
    }).observe({ type: "longtask" });
  });
  await page.goto(`http://127.0.0.1:${port}/`);
  await page.getByLabel("Token or password").fill(token);
  const click = (role, name) => () => page.getByRole(role, { name, exact: true }).click();
  const sought = labelOf(sessions - 1);
  const figures = {
    plugins: await timeUntil(page, idOf(0), click("button", "Sign in")),
    sessions: await timeUntil(page, labelOf(0), click("link", "Sessions")),
    next: await timeUntil(page, labelOf(PAGE_ROWS), click("button", "Next")),
    search: await timeUntil(page, sought, () => page.getByRole("searchbox").fill(sought)),
    ...(await page.evaluate(() => ({
      longestTask: window.longestTask,
      bytes: performance.getEntries().reduce((sum, { encodedBodySize = 0 }) => sum + encodedBodySize, 0),
    }))),
  };
  await page.close();
  return figures;
};

/** The median of each figure. A first visit only warms the browser up. */
export const measurePage = async (executablePath, workspace, { sessions, runs }) => {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  const first = await visit(browser, workspace, sessions);
  const visits = [];
  while (visits.length < runs) visits.push(await visit(browser, workspace, sessions));
  await browser.close();
  return Object.fromEntries(Object.keys(first).map((key) => [key, median(visits.map((figures) => figures[key]))]));
};
