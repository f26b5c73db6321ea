import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connectionsTo } from "../hosts/database.mjs";
import { usageOfTree } from "../measure/usage.mjs";

const SAMPLES = 90;

/** Samples the gateway that lives through the run. A sample that a fault gets in the way of is left out. */
export const watchUsage = async ({ cluster: { database, replicas }, history }, { seconds }, isOver) => {
  const replica = replicas.at(-1);
  const everyMs = Math.max(2000, (seconds * 1000) / SAMPLES);
  for (let dueAt = Date.now(); !isOver(); await sleep(200)) {
    if (Date.now() < dueAt || replica.isPaused) continue;
    dueAt = Date.now() + everyMs;
    const { answer } = await replica.call("soak.usage");
    const connections = database && (await connectionsTo(database).catch(() => null));
    if (!answer || connections === null) continue;
    const { residentMb } = usageOfTree(replica.pid());
    const descriptors = readdirSync(`/proc/${replica.pid()}/fd`).length;
    history.record("usage", { ...answer, residentMb, descriptors, connections });
  }
};
