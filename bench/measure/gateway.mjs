import { setTimeout as sleep } from "node:timers/promises";
import { pluginClient } from "./client.mjs";
import { inTurns } from "./in-turns.mjs";
import { median } from "./median.mjs";
import { usageOfTree } from "./usage.mjs";

const START_LIMIT_MS = 300_000;
const POLL_MS = 4;
const CONNECTIONS = 16;
/** The time under load is cut into so many slices. */
const SLICES = 10;
const MAX_CALLS = 200_000 / SLICES;
/** A share of the measured time, which goes before it unmeasured while the JIT settles. */
const WARM_UP = 1 / 3;

/** Times a gateway from its spawn to the first right answer from a tool. */
export const start = async (workspace) => {
  const client = pluginClient(workspace);
  const began = performance.now();
  const gateway = workspace.run("gateway", "run", "--port", String(workspace.port));
  let refusal;
  while (gateway.isRunning() && performance.now() - began < START_LIMIT_MS) {
    try {
      await client.call();
      return { gateway, startMs: performance.now() - began };
    } catch (error) {
      refusal = error;
    } finally {
      client.close();
    }
    await sleep(POLL_MS);
  }
  throw new Error(`${workspace.name} served no call: ${refusal?.message}\n${gateway.lastOutput()}`);
};

/** Keeps every connection busy until the time or the count runs out, and gives the number of calls. */
const callFor = async (call, seconds) => {
  const end = performance.now() + seconds * 1000;
  let calls = 0;
  const keepCalling = async () => {
    while (calls < MAX_CALLS && performance.now() < end) {
      calls += 1;
      await call();
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepCalling));
  return calls;
};

/** A host's CPU counts from the first slice to the last, so work that it puts off until after a slice is not lost. */
const cpuOver = async (hosts, kind, seconds) => {
  const before = hosts.map(({ gateway }) => usageOfTree(gateway.pid).cpuMs);
  const slices = await inTurns(hosts, SLICES, ({ client }) => callFor(client[kind], seconds / SLICES));
  return hosts.map(({ gateway }, index) => {
    const calls = slices[index].reduce((sum, count) => sum + count);
    return { calls, ms: (usageOfTree(gateway.pid).cpuMs - before[index]) / calls };
  });
};

const cpuPerVisit = async (hosts, seconds) => {
  await cpuOver(hosts, "visit", seconds * WARM_UP);
  return (await cpuOver(hosts, "visit", seconds)).map(({ ms }) => ms);
};

const cpuPerCall = async (hosts, seconds) => {
  const hookRuns = () => Promise.all(hosts.map(({ client }) => client.hookRuns()));
  await cpuOver(hosts, "call", seconds * WARM_UP);
  const before = await hookRuns();
  const costs = await cpuOver(hosts, "call", seconds);
  const after = await hookRuns();

  return costs.map(({ calls, ms }, index) => {
    // A host that skipped hooks would look cheap. The second reading is itself a call.
    const [{ name, pluginIds }, due] = [hosts[index].workspace, calls + 1];
    for (const id of pluginIds) {
      const runs = after[index][id] - before[index][id];
      if (runs !== due) throw new Error(`On ${name}, the hook of ${id} ran ${runs} times in ${due} calls.`);
    }
    return ms;
  });
};

const restart = async (workspace) => {
  const { gateway, startMs } = await start(workspace);
  await gateway.stop();
  return startMs;
};

/** The first start of each only fills caches. */
export const measureRestarts = async (workspaces, { runs }) =>
  (await inTurns(workspaces, runs + 1, restart)).map((times) => ({ restart: median(times.slice(1)) }));

/** Gives `use` a running gateway and a client for each workspace. */
export const withGateways = async (workspaces, use) => {
  const hosts = [];
  for (const workspace of workspaces) {
    hosts.push({ workspace, gateway: (await start(workspace)).gateway, client: pluginClient(workspace) });
  }
  const figures = await use(hosts);
  for (const { client, gateway } of hosts) {
    client.close();
    await gateway.stop();
  }
  return figures;
};

/** The figures among `parts` that need gateways that stay up. They too are taken with warm caches. */
export const measureGateways = async (workspaces, parts, { idle, load }) => {
  if (!["memory", "cpu", "route"].some((part) => parts.includes(part))) return [];
  await inTurns(workspaces, 1, restart);
  return withGateways(workspaces, async (hosts) => {
    if (parts.includes("memory")) await sleep(idle * 1000);
    const memory = parts.includes("memory") && hosts.map(({ gateway }) => usageOfTree(gateway.pid).residentMb);
    const cpu = parts.includes("cpu") && (await cpuPerCall(hosts, load));
    const route = parts.includes("route") && (await cpuPerVisit(hosts, load));
    const taken = Object.entries({ memory, cpu, route }).filter(([, values]) => values);
    return hosts.map((_, index) => Object.fromEntries(taken.map(([key, values]) => [key, values[index]])));
  });
};
