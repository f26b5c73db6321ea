// Start-up and idle memory with published plugins. They reach outward by default, so they get only a loopback.
import { setTimeout as sleep } from "node:timers/promises";
import { findCorpus, withPublished } from "../hosts/corpus.mjs";
import { chela, openclaw } from "../hosts/subjects.mjs";
import { withWorkspaces } from "../hosts/workspace.mjs";
import { isIsolated } from "../isolation.mjs";
import { start } from "./gateway.mjs";
import { median } from "./median.mjs";
import { usageOfTree } from "./usage.mjs";

/** One start, which fails unless every plugin was loaded. Memory is read first, since asking costs some. */
const visit = async (workspace, { name, published, loadedIds }, idle) => {
  const { gateway, startMs } = await start(workspace);
  await sleep(idle * 1000);
  const memory = usageOfTree(gateway.pid).residentMb;
  const loaded = await loadedIds(workspace);
  const missing = published.map(({ id }) => id).filter((id) => !loaded.includes(id));
  if (missing.length > 0) throw new Error(`${name} did not load ${missing.join(", ")}.\n${gateway.lastOutput()}`);
  await gateway.stop();
  return { startMs, memory };
};

/**
 * Each round has new homes, so a subject's first start in it finds no cache and no state, and its second finds both.
 * The subjects take turns. Only the first round waits to read memory.
 */
export const measureCorpus = async ({ node, runs, idle, openclaw: folder }) => {
  const plugins = findCorpus();
  if (!plugins) return undefined;
  if (!isIsolated()) throw new Error("Published plugins are run only in a network namespace.");
  const shared = plugins.filter(({ isShared }) => isShared);
  const subjects = [
    withPublished(chela, plugins),
    ...(folder ? [chela, openclaw(folder)].map((host) => withPublished(host, shared)) : []),
  ];
  const visits = subjects.map(() => ({ cold: [], warm: [] }));
  for (let round = 0; round < runs; round++) {
    console.error(`Measuring published plugins, round ${round + 1} of ${runs}`);
    const wanted = subjects.map((subject) => [subject, 1]);
    await withWorkspaces(wanted, node, async (workspaces) => {
      for (const caches of ["cold", "warm"]) {
        for (const [index, workspace] of workspaces.entries())
          visits[index][caches].push(await visit(workspace, subjects[index], round === 0 ? idle : 0));
      }
    });
  }
  const summary = (all) => ({ startMs: median(all.map(({ startMs }) => startMs)), memory: all[0].memory });
  const [whole, ours, peer] = subjects.map(({ name, published }, index) => ({
    name,
    ids: published.map(({ id }) => id),
    cold: summary(visits[index].cold),
    warm: summary(visits[index].warm),
  }));
  return { whole, ours, peer };
};
