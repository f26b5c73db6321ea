import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type { Write } from "../../../../domain/storage/records.js";
import { Breach, same } from "../cases.js";
import { keysOf, put, type Rules, refused, type StoreUser } from "./store.js";

const STEPS = 10;

/** Of any two tries that meet, one has to win, so this many are more than enough. */
const TRIES = 200;

const countOn = async (host: StoreUser): Promise<void> => {
  for (let [done, tries] = [0, 0]; done < STEPS; tries++) {
    if (tries === TRIES) throw new Breach(`Only ${done} of ${TRIES} commits on a revision just read took effect.`);
    const found = await host.get("s", "n");
    const next = Number(found?.value ?? 0) + 1;
    if (await host.commit([put("n", next, { ifRevision: found?.revision ?? null })])) done++;
  }
};

export const commitRules: Rules = {
  "a commit makes its writes in order": async ({ store }) => {
    const remove: Write = { op: "delete", space: "s", key: "b" };
    await store.commit([put("a"), { op: "clear", space: "s" }, put("b"), remove, put("c", 1), put("c", 2)]);
    const left = (await store.list("s")).map(({ key, value }) => [key, value]);
    same("What is left", left, [["c", 2]]);
  },

  "a commit with a condition that does not hold stores nothing": async ({ store }) => {
    await store.commit([put("a")]);
    const revision = (await store.get("s", "a"))?.revision ?? 0;
    const failing: Record<string, Write> = {
      "wants a stored record absent": put("a", 2, { ifRevision: null }),
      "names another revision": put("a", 2, { ifRevision: revision + 1 }),
      "names a revision of an absent record": { op: "delete", space: "s", key: "z", ifRevision: revision },
    };
    for (const [how, write] of Object.entries(failing)) {
      same(`The answer to a commit that ${how}`, await store.commit([put("b"), write, put("c")]), false);
      same("The keys after it", keysOf(await store.list("s")), ["a"]);
    }
    const twice = [put("a", 2, { ifRevision: revision }), put("a", 3, { ifRevision: revision })];
    same("The answer to a commit whose conditions hold before its first write", await store.commit(twice), true);
  },

  "a commit with a write that cannot be stored stores nothing": async ({ store }) => {
    const cycle: unknown[] = [];
    cycle.push(cycle);
    const faults = {
      "no value": { value: undefined },
      "a bigint": { value: 1n },
      "a value that contains itself": { value: cycle },
      "half a surrogate pair as key": { key: "\ud800" },
      "a rank of 0.5": { rank: 0.5 },
      "a rank of 2 ** 53": { rank: 2 ** 53 },
      "an expiry that is no number": { expiresAtMs: Number.NaN },
    };
    for (const [what, fault] of Object.entries(faults)) {
      const commit = store.commit([put("good"), put("bad", 1, fault)]);
      await refused(`A commit with ${what}`, commit, "storage_record_invalid");
    }
    same("The count after them", await store.count("s"), 0);
  },

  "a key never has the same revision twice": async ({ store, openHost, time }) => {
    const seen: Array<number | undefined> = [];
    const putAgain = async (after: string, host = store): Promise<void> => {
      await host.commit([put("a", 1, { expiresAtMs: time.now + 1 })]);
      const revision = (await host.get("s", "a"))?.revision;
      if (typeof revision !== "number") throw new Breach(`A put ${after} gives a record with no revision.`);
      if (seen.includes(revision)) throw new Breach(`A put ${after} gives the revision ${revision} again.`);
      seen.push(revision);
    };
    await putAgain("into an empty store");
    await putAgain("of the same value");
    await store.commit([{ op: "delete", space: "s", key: "a" }]);
    await putAgain("after a delete");
    await store.commit([{ op: "clear", space: "s" }]);
    await putAgain("after a clear");
    time.now++;
    await putAgain("after the expiry");
    await store.commit([{ op: "clear", space: "s" }]);
    await store.close();
    await putAgain("by the next host", await openHost());
  },

  "hosts that race to count lose no step": async ({ store, openHost }) => {
    const hosts = [store, store, await openHost(), await openHost()];
    await Promise.all(hosts.map(countOn));
    same("The count", (await store.get("s", "n"))?.value, hosts.length * STEPS);
  },

  "a reader sees all of a commit or none of it": async ({ store, openHost }) => {
    const reader = await openHost();
    for (let round = 0; round < STEPS; round++) {
      let isOver = false;
      const read = async (): Promise<void> => {
        for (let tries = 0; !isOver && tries < TRIES; tries++) {
          const values = (await reader.list("s")).map(({ value }) => value);
          if (values.length > 0) same("The values in one list", values, Array(3).fill(values[0]));
        }
      };
      const write = store.commit(["a", "b", "c"].map((key) => put(key, round))).finally(() => {
        isOver = true;
      });
      await Promise.all([write, read()]);
    }
  },

  "a store that says it is synchronous never waits": async ({ store: { port } }) => {
    if (!port.isSynchronous) return;
    const calls = {
      commit: port.commit([put("a")]),
      get: port.get("s", "a"),
      list: port.list("s"),
      count: port.count("s"),
    };
    for (const [name, call] of Object.entries<Effect.Effect<unknown, unknown>>(calls)) {
      if (Exit.isFailure(Effect.runSyncExit(call))) throw new Breach(`Its ${name} does not succeed at once.`);
    }
  },
};
