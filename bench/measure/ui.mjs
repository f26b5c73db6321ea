import { createClient } from "../../dist/adapters/rpc/public.js";
import { labelOf, storeSessions } from "../hosts/sessions.mjs";
import { chela } from "../hosts/subjects.mjs";
import { withWorkspace } from "../hosts/workspace.mjs";
import { pluginClient } from "./client.mjs";
import { measureGateways, measureRestarts, start } from "./gateway.mjs";
import { median } from "./median.mjs";
import { findChromium, measurePage, PAGE_ROWS } from "./page.mjs";
import { timeOf } from "./turns.mjs";

const CALLS = 41;

/** The slowest of the route's answers while `work` goes on. */
const stallDuring = async (client, work) => {
  let isOver = false;
  let slowest = 0;
  const working = work().finally(() => (isOver = true));
  while (!isOver) slowest = Math.max(slowest, await timeOf(client.visit, 1));
  await working;
  return slowest;
};

/** What the list costs the gateway. It leaves the store filled. */
const measureCalls = async (workspace, { sessions, runs }) => {
  const operator = await createClient({ url: `ws://127.0.0.1:${workspace.port}`, token: workspace.token });
  const list = (total, more) => async () => {
    const { totalCount } = await operator.call("sessions.list", {
      limit: PAGE_ROWS,
      includeDerivedTitles: true,
      ...more,
    });
    if (totalCount !== total) throw new Error(`sessions.list found ${totalCount} sessions, and not ${total}.`);
  };
  const pageWith = async (count) => {
    await storeSessions(workspace, count);
    await timeOf(list(count), CALLS);
    return timeOf(list(count), CALLS);
  };
  const search = list(1, { search: labelOf(sessions - 1) });
  const figures = {
    few: await pageWith(PAGE_ROWS),
    many: await pageWith(sessions),
    search: await timeOf(search, runs),
  };
  const client = pluginClient(workspace);
  const stalls = [];
  while (stalls.length < runs) stalls.push(await stallDuring(client, search));
  client.close();
  await operator.close();
  return { ...figures, stall: median(stalls) };
};

/** With the most plugins of `sizes`. It gives nothing where there is no Chromium. */
export const measureUi = async (options) => {
  const chromium = findChromium();
  if (!chromium) return undefined;
  const [plugins, { sessions }] = [options.sizes.at(-1), options];
  if (sessions <= PAGE_ROWS * 2) throw new Error(`The UI is measured with more than ${PAGE_ROWS * 2} --sessions.`);
  console.error("Measuring the Control UI");
  const withUi = (enabled, use) =>
    withWorkspace({ ...chela, more: { gateway: { controlUi: { enabled } } } }, plugins, options.node, use);

  return withUi(true, (shown) =>
    withUi(false, async (hidden) => {
      const { gateway } = await start(shown);
      const calls = await measureCalls(shown, options);
      const page = await measurePage(chromium, shown, options);
      await gateway.stop();
      await storeSessions(hidden, sessions);
      const restarts = await measureRestarts([shown, hidden], options);
      const memory = await measureGateways([shown, hidden], ["memory"], options);
      const [on, off] = restarts.map((own, index) => ({ ...own, ...memory[index] }));
      return { plugins, sessions, calls, page, on, off };
    }),
  );
};
