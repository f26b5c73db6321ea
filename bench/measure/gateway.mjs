import { setTimeout as sleep } from "node:timers/promises";
import { toolClient } from "./client.mjs";
import { median } from "./median.mjs";
import { usageOfTree } from "./usage.mjs";

const START_LIMIT_MS = 300_000;
const POLL_MS = 4;
const CONNECTIONS = 16;
const MAX_CALLS = 200_000;

/** Times a gateway from its spawn to the first right answer from a tool. */
const start = async (workspace) => {
  const client = toolClient(workspace);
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
const callFor = async (client, seconds) => {
  const end = performance.now() + seconds * 1000;
  let calls = 0;
  const keepCalling = async () => {
    while (calls < MAX_CALLS && performance.now() < end) {
      calls += 1;
      await client.call();
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepCalling));
  return calls;
};

const cpuPerCall = async (workspace, gateway, seconds) => {
  const client = toolClient(workspace);
  // Unmeasured, while the JIT settles.
  await callFor(client, seconds / 3);

  const before = await client.hookRuns();
  const cpuBefore = usageOfTree(gateway.pid).cpuMs;
  const calls = await callFor(client, seconds);
  const cpuMs = usageOfTree(gateway.pid).cpuMs - cpuBefore;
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

/** The figures among `parts` that need a running gateway. All are of a restart: the first start only fills caches. */
export const measureGateway = async (workspace, parts, { runs, idle, load }) => {
  if (!["restart", "memory", "cpu"].some((part) => parts.includes(part))) return {};
  let { gateway } = await start(workspace);
  const times = [];
  while (times.length < (parts.includes("restart") ? runs : 1)) {
    await gateway.stop();
    const restarted = await start(workspace);
    gateway = restarted.gateway;
    times.push(restarted.startMs);
  }

  const figures = parts.includes("restart") ? { restart: median(times) } : {};
  if (parts.includes("memory")) {
    await sleep(idle * 1000);
    figures.memory = usageOfTree(gateway.pid).residentMb;
  }
  if (parts.includes("cpu")) figures.cpu = await cpuPerCall(workspace, gateway, load);
  await gateway.stop();
  return figures;
};
