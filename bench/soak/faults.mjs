// What is done to the gateways and to the database, one fault after another.
import { setTimeout as sleep } from "node:timers/promises";
import { control } from "../hosts/database.mjs";
import { until } from "./history.mjs";
import { randomOf } from "./random.mjs";

/** Every fault but the kill comes once in each stretch of this length, and at least once in a run. */
const ROUND_SECONDS = 75;
const LEAST_GAP_MS = 500;
/** On a slow machine, a gateway could otherwise be killed again and again before it had served anything. */
const LEAST_CALLS_BETWEEN = 8;
/** At the default rate, every kind of work is dealt again after the last fault. */
const LAST_GAP_MS = 4000;
const RECOVERY_LIMIT_MS = 60_000;

/** It asks each gateway's `/readyz` while the database is away, and until all say that they are ready again. */
const outage = async ({ cluster: { database, replicas }, history, random }, mode) => {
  const probe = async (replica) => {
    const asked = { life: replica.life, began: Date.now() };
    return history.record("probe", { ...asked, ...(await replica.request("/readyz")) }).outcome === "ok";
  };
  const areReady = async () => (await Promise.all(replicas.map(probe))).every(Boolean);
  const event = history.record("outage", { mode });
  await control(database, "-m", mode, "stop");
  event.stoppedAt = Date.now();
  await until(() => areReady().then(() => false), random.between(1500, 3000), 200);
  event.startingAt = Date.now();
  await control(database, "start");
  event.to = Date.now();
  if (await until(areReady, RECOVERY_LIMIT_MS, 100)) event.readyAt = Date.now();
};

const pause = ({ cluster, random }, ...range) =>
  random.pick(cluster.replicas).pause(() => sleep(random.between(...range)));

/** `ms` is about how long each takes. A replica is taken to have left after a silence between the two pauses' lengths. */
const FAULTS = {
  kill: {
    ms: 1000,
    strike: async ({ mortals, random }) => {
      const replica = random.pick(mortals);
      await replica.kill();
      // One in four stays away until the others must have taken its work over.
      if (random.between(1, 4) === 1 && mortals.length > 1) await sleep(1000);
      await replica.start();
    },
  },
  restart: {
    ms: 1500,
    strike: async ({ mortals, random }) => {
      const replica = random.pick(mortals);
      await replica.stop();
      await replica.start();
    },
  },
  shortPause: { ms: 700, strike: (run) => pause(run, 200, 1200) },
  longPause: { ms: 7500, strike: (run) => pause(run, 7000, 8000) },
  fastStop: { ms: 3500, strike: (run) => outage(run, "fast") },
  crash: { ms: 3500, strike: (run) => outage(run, "immediate") },
};

/** With no kills there are no restarts either, so that one process lives through the run. */
const planOf = ({ store, seconds, kills }, random) => {
  const round = [
    "shortPause",
    "longPause",
    ...(kills > 0 ? ["restart"] : []),
    ...(store === "postgres" ? ["fastStop", "crash"] : []),
  ];
  const rounds = Array(Math.ceil(seconds / ROUND_SECONDS)).fill(round);
  return random.shuffled([...Array(kills).fill("kill"), ...rounds.flat()]).map((name) => FAULTS[name]);
};

/** Spreads the faults over the run's time. If they take longer, so does the run. Among replicas, the last is never ended. */
export const injectFaults = async (run, options) => {
  const { replicas } = run.cluster;
  const { events } = run.history;
  const mortals = replicas.length > 1 ? replicas.slice(0, -1) : replicas;
  const random = randomOf(options.seed, "faults");
  const plan = planOf(options, random);
  const end = Date.now() + options.seconds * 1000;
  while (plan.length > 0) {
    const seen = events.length;
    const served = () => events.slice(seen).filter(({ type, outcome }) => type === "call" && outcome === "ok").length;
    const spareMs = end - Date.now() - plan.reduce((sum, { ms }) => sum + ms, 0);
    await sleep(Math.max(LEAST_GAP_MS, spareMs / (plan.length + 1)) * (random.between(50, 150) / 100));
    await until(() => served() >= LEAST_CALLS_BETWEEN, 5000);
    await plan.shift().strike({ ...run, mortals, random });
  }
  await sleep(Math.max(LAST_GAP_MS, end - Date.now()));
};
