import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../../dist/adapters/rpc/public.js";
import { idOf } from "../hosts/plugins.mjs";
import { pluginClient } from "./client.mjs";
import { start } from "./gateway.mjs";
import { median } from "./median.mjs";
import { usageOfTree } from "./usage.mjs";

/** The plugin that has a service and holds 5 MB. The one before it has neither. */
export const HEAVY = 1;

const CONNECTIONS_EACH = 4;
const WARM_UP_RELOADS = 20;

/** Reloads both plugins again and again, while the tool and the route of each are called without a pause. */
export const measureReloads = async (workspace, { reloads, idle }) => {
  const { gateway } = await start(workspace);
  const operator = await createClient({ url: `http://127.0.0.1:${workspace.port}`, token: workspace.token });
  const clients = [HEAVY - 1, HEAVY].map((index) => pluginClient(workspace, index));
  const plugins = [HEAVY - 1, HEAVY].map((index) => ({ pluginId: idOf(index) }));

  const underLoad = async (count) => {
    const figures = { requests: 0, lost: 0, times: [] };
    const keepCalling = async (call) => {
      while (figures.times.length < count) {
        figures.requests += 1;
        await call().catch(({ message }) => {
          figures.lost += 1;
          console.error(`Lost: ${message}`);
        });
      }
    };
    const reload = async () => {
      while (figures.times.length < count) {
        const began = performance.now();
        await operator.call("plugins.reload", { plugins });
        figures.times.push(performance.now() - began);
      }
    };
    const calls = clients.flatMap(({ call, visit }) => Array(CONNECTIONS_EACH).fill([call, visit]).flat());
    await Promise.all([reload(), ...calls.map(keepCalling)]);
    await sleep(idle * 1000);
    const resident = usageOfTree(gateway.pid).residentMb;
    const heap = Number(await clients[0].get(`/heap/${idOf(HEAVY)}`)) / 2 ** 20;
    return { ...figures, heap, resident };
  };

  const before = await underLoad(WARM_UP_RELOADS);
  const after = await underLoad(reloads);
  await operator.close();
  for (const client of clients) client.close();
  await gateway.stop();
  return { reloads, warmUp: WARM_UP_RELOADS, before, after, reloadMs: median(after.times) };
};
