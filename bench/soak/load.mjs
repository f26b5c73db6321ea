// What the clients do. Each kind of work is dealt from a shuffled deck at a steady rate, however the last has fared.
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./history.mjs";
import { keyOf, note, saying } from "./marks.mjs";
import { randomOf } from "./random.mjs";

const HOT_SESSIONS = 3;
/** After this many deals the hot sessions are new ones, so that a turn costs the same all through a run. */
const DEALS_A_GENERATION = 400;
const PATIENCE_MS = 60_000;
const EVERY_MS = 2000;

/** One client, for one piece of work. It records each call under the work's `id`, and sends it to any replica or `to` one. */
export const clientOf = ({ cluster, history }, id, random, to) => {
  const send = async (step, act, facts) => {
    const serving = () => (to ? [to] : cluster.replicas).filter(({ isServing }) => isServing());
    const replica = await until(() => random.pick(serving()), PATIENCE_MS);
    if (!replica) return {};
    const asked = { step, id, life: replica.life, began: Date.now(), ...facts };
    return history.record("call", { ...asked, ...(await act(replica)) });
  };
  const call = (step, method, params, facts) => send(step, (replica) => replica.call(method, params), facts);
  return {
    call,
    request: (step, path, body) => send(step, (replica) => replica.request(path, body)),
    /** For a call that is safe to repeat. It gives the answer, once there is one that `isFinal`. */
    insist: async (step, method, params, isFinal = ({ outcome }) => outcome === "ok") => {
      const again = async () => [await call(step, method, params)].find(isFinal);
      return (await until(again, PATIENCE_MS, 300))?.answer;
    },
  };
};

export const submit = ({ insist, id }, session, thinkMs) =>
  insist("send", "chat.send", { sessionKey: session, message: saying(id, session, thinkMs), idempotencyKey: id });

export const outcomeOf = ({ insist, id }) =>
  insist("wait", "agent.wait", { runId: id, timeoutMs: 10_000 }, ({ answer }) => answer?.endedAt);

/** One in five is sent twice at once, as by a client that gave up too soon. */
const turn = async (work, session) => {
  const thinkMs = work.random.between(10, 120);
  const copies = work.random.between(1, 5) === 1 ? 2 : 1;
  await Promise.all(Array.from({ length: copies }, () => submit(work, session, thinkMs)));
  await outcomeOf(work);
};

const jobOf = ({ id, random, hot }, schedule) => {
  const isIsolated = random.between(0, 1) === 0;
  const message = saying(id, isIsolated ? keyOf(id) : hot, random.between(10, 120));
  const sessionTarget = isIsolated ? "isolated" : `session:${hot}`;
  return { name: id, schedule, sessionTarget, payload: { kind: "agentTurn", message } };
};

/** Each kind's share of the deck, and what it does. A kind's name leads the ids of its work. */
const KINDS = {
  tool: [5, ({ request, id }) => request("tool", "/tools/invoke", { tool: "repeat", args: { text: id } })],
  route: [3, ({ request, id }) => request("route", `/echo?${id}`)],
  hot: [8, (work) => turn(work, work.hot)],
  fresh: [2, (work) => turn(work, keyOf(work.id))],
  abort: [
    2,
    async (work) => {
      await submit(work, work.hot, 600);
      await sleep(work.random.between(0, 300));
      await work.call("abort", "chat.abort", { sessionKey: work.hot, runId: work.id });
      await outcomeOf(work);
    },
  ],
  // An injection's key holds only while it waits, so one whose answer is lost is not repeated.
  note: [
    4,
    ({ call, id, hot }) => call("inject", "soak.inject", { sessionKey: hot, text: note(id) }, { session: hot }),
  ],
  once: [
    2,
    (work) => {
      const at = new Date(Date.now() + work.random.between(200, 2000)).toISOString();
      return work.call("schedule", "cron.add", jobOf(work, { kind: "at", at }));
    },
  ],
  every: [
    1,
    async (work) => {
      const job = jobOf(work, { kind: "every", everyMs: EVERY_MS, anchorMs: 0 });
      const added = await work.insist("schedule", "cron.add", { ...job, declarationKey: work.id });
      await sleep(3 * EVERY_MS);
      const isGone = ({ outcome, code }) => outcome === "ok" || code === "cron_job_not_found";
      if (added) await work.insist("unschedule", "cron.remove", { id: added.id }, isGone);
    },
  ],
  state: [4, ({ call, id, hot }) => call("append", "soak.append", { list: hot, id })],
  lease: [2, ({ call }) => Promise.all([call("lease", "soak.lease"), call("lease", "soak.lease")])],
  worker: [
    2,
    async ({ insist, id, random, isOver }) => {
      const create = () => insist("create", "environments.create", { profileId: "any", idempotencyKey: id });
      const [worker] = await Promise.all([create(), create()]);
      await sleep(random.between(0, 3000));
      // The last few are left alive, for the store and the cloud to agree on.
      if (worker && !isOver()) await insist("release", "environments.destroy", { environmentId: worker.id });
    },
  ],
  reload: [
    1,
    ({ call, random }) =>
      call("reload", "plugins.reload", { plugins: [{ pluginId: random.between(1, 4) === 1 ? "chat" : "work" }] }),
  ],
  // The chat service delivers each message twice.
  chat: [
    2,
    async ({ world, id, hot, random }) => {
      const message = { id, session: hot, text: saying(id, hot, random.between(10, 120)) };
      world.write(message);
      await sleep(random.between(0, 1500));
      world.write(message);
    },
  ],
};

/** Deals until `isOver`, and ends when all the work has. */
export const carryLoad = async (run, { seed, rate }, isOver) => {
  const cards = Object.entries(KINDS).flatMap(([kind, [share]]) => Array(share).fill(kind));
  const dealer = randomOf(seed, "deck");
  const underWay = new Set();
  let deck = [];
  for (let serial = 0; !isOver(); serial++) {
    // Work that piled up while nothing served would all fall on the next process, in its first moment.
    await until(() => run.cluster.replicas.some(({ isServing }) => isServing()), PATIENCE_MS);
    if (deck.length === 0) deck = dealer.shuffled(cards);
    const kind = deck.pop();
    const id = `${kind}-${serial}`;
    const random = randomOf(seed, id);
    const hot = keyOf(`busy-${Math.floor(serial / DEALS_A_GENERATION)}-${random.between(1, HOT_SESSIONS)}`);
    run.history.record("deal", { id });
    const work = { ...clientOf(run, id, randomOf(seed, id, "replica")), world: run.world, id, random, hot, isOver };
    const done = KINDS[kind][1](work).then(() => underWay.delete(done));
    underWay.add(done);
    await sleep(1000 / rate);
  }
  await Promise.all(underWay);
};
