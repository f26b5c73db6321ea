import { setTimeout as sleep } from "node:timers/promises";
import { pluginClient } from "./client.mjs";
import { median } from "./median.mjs";
import { usageOfTree } from "./usage.mjs";

const START_LIMIT_MS = 300_000;
const POLL_MS = 4;
const CONNECTIONS = 16;
const MAX_CALLS = 200_000;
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

const cpuOver = async (gateway, call, seconds) => {
  const before = usageOfTree(gateway.pid).cpuMs;
  const calls = await callFor(call, seconds);
  return { calls, cpuMs: usageOfTree(gateway.pid).cpuMs - before };
};

const cpuPerVisit = async (workspace, gateway, seconds) => {
  const client = pluginClient(workspace);
  await callFor(client.visit, seconds * WARM_UP);
  const { calls, cpuMs } = await cpuOver(gateway, client.visit, seconds);
  client.close();
  return cpuMs / calls;
};

const cpuPerCall = async (workspace, gateway, seconds) => {
  const client = pluginClient(workspace);
  await callFor(client.call, seconds * WARM_UP);
  const before = await client.hookRuns();
  const { calls, cpuMs } = await cpuOver(gateway, client.call, seconds);
  const after = await client.hookRuns();
  client.close();

  // A host that skipped hooks would look cheap. The second reading is itself a call.
  const due = calls + 1;
  for (const id of workspace.pluginIds) {
    const runs = after[id] - before[id];
    if (runs !== due) throw new Error(`On ${workspace.name}, the hook of ${id} ran ${runs} times in ${due} calls.`);
  }
  return cpuMs / calls;
};

const restart = async (workspace) => {
  const { gateway, startMs } = await start(workspace);
  await gateway.stop();
  return startMs;
};

/** The hosts take turns, so that a machine whose speed drifts slows them alike. The first start of each only fills caches. */
export const measureRestarts = async (workspaces, { runs }) => {
  const times = workspaces.map(() => []);
  for (let round = 0; round <= runs; round++) {
    for (const [index, workspace] of workspaces.entries()) times[index].push(await restart(workspace));
  }
  return times.map((own) => ({ restart: median(own.slice(1)) }));
};

/** The figures among `parts` that need a gateway that stays up. They too are taken with warm caches. */
export const measureGateway = async (workspace, parts, { idle, load }) => {
  if (!["memory", "cpu", "route"].some((part) => parts.includes(part))) return {};
  await restart(workspace);
  const { gateway } = await start(workspace);
  const figures = {};
  if (parts.includes("memory")) {
    await sleep(idle * 1000);
    figures.memory = usageOfTree(gateway.pid).residentMb;
  }
  if (parts.includes("cpu")) figures.cpu = await cpuPerCall(workspace, gateway, load);
  if (parts.includes("route")) figures.route = await cpuPerVisit(workspace, gateway, load);
  await gateway.stop();
  return figures;
};
