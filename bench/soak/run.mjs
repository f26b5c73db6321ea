import { unfinished } from "./checks/kept.mjs";
import { openCluster } from "./cluster.mjs";
import { injectFaults } from "./faults.mjs";
import { until } from "./history.mjs";
import { carryLoad, clientOf, outcomeOf, submit } from "./load.mjs";
import { keyOf } from "./marks.mjs";
import { randomOf } from "./random.mjs";
import { readStore, readWork } from "./store.mjs";
import { watchUsage } from "./usage.mjs";
import { startWorld } from "./world.mjs";

/** Workers are looked at once a minute. */
const QUIET_LIMIT_MS = 75_000;

/** With the faults over, each replica in turn must take the lease and run a turn in one session, which all must hear of. */
const examine = async (run) => {
  const { cluster, history } = run;
  for (const replica of cluster.replicas) {
    const id = `last-${replica.name}`;
    const work = { ...clientOf(run, id, randomOf(id), replica), id };
    history.record("exam", { id, life: replica.life });
    await work.insist("lease", "soak.lease");
    await submit(work, keyOf("last"), 0);
    await outcomeOf(work);
    const hearers = () => history.events.filter((event) => event.type === "heard" && event.id === id);
    await until(() => hearers().length >= cluster.replicas.length, 5000, 100);
  }
};

/** Load and faults, then a quiet time in which nothing is restarted. It fills `history`, and gives the store's contents. */
export const soak = async (options, history) => {
  const world = await startWorld(history);
  const replicas = options.store === "postgres" ? 3 : 1;
  const cluster = await openCluster({ ...options, replicas }, world, history);
  const run = { cluster, world, history };
  await Promise.all(cluster.replicas.map(({ start }) => start()));

  let isOver = false;
  history.record("begin");
  await Promise.all([
    carryLoad(run, options, () => isOver),
    (replicas > 1 || options.kills === 0) && watchUsage(run, options, () => isOver),
    injectFaults(run, options).then(() => {
      isOver = true;
      history.record("calm");
    }),
  ]);

  await until(async () => unfinished(await readWork(cluster)).length === 0, QUIET_LIMIT_MS, 250);
  await examine(run);
  history.record("end");
  await Promise.all(cluster.replicas.map(({ stop }) => stop()));
  const store = await readStore(cluster);
  await cluster.close();
  return store;
};
