import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { memoryStorage } from "../../src/adapters/storage/memory.js";
import { sqliteStorage } from "../../src/adapters/storage/sqlite/layer.js";
import { storageContract } from "../../src/adapters/testing/ports/public.js";
import { failuresOf } from "../support/cases.js";
import { scratch } from "../support/scratch.js";
import { altered, type Fault, waitingStore } from "./waiting-store.js";

const seed = Number(process.env.SEED ?? 1);

describe.each([
  ["memory", memoryStorage],
  ["SQLite", () => sqliteStorage(join(scratch(), "it's 100% odd? #é", "chela.sqlite"))],
  ["a store that waits", async () => waitingStore()],
])("the storage contract, on %s", (_name, emptyStore) => {
  for (const { name, run } of storageContract(emptyStore, { seed })) it(name, run);
});

/** What the cases but the random one say of an adapter. */
const brokenRules = async (emptyStore) => Object.keys(await failuresOf(storageContract(emptyStore).slice(0, -1)));

const EXPIRY = "a record is absent from the moment of its expiry, by the host's clock";
const FENCE = "a commit under a claim that has ended is refused";

it.each<[Fault, string]>([
  ["writes before it has checked every condition", "a commit with a condition that does not hold stores nothing"],
  ["lets readers in between the writes of a commit", "a reader sees all of a commit or none of it"],
  ["lets another commit in between the check and the writes", "hosts that race to count lose no step"],
  ["counts revisions from the record that is there", "a key never has the same revision twice"],
  ["keeps a record at the moment of its expiry", EXPIRY],
  ["asks its own clock", EXPIRY],
  ["does not look at a commit's claim", FENCE],
  ["takes any claim on the name for the commit's", FENCE],
  ["lets another host in between looking for a claim and taking it", "of hosts that race for a claim, one gets it"],
  ["orders keys by UTF-16", "keys are text, in the order of their UTF-8 bytes"],
])("an adapter that %s breaks just that rule", async (fault, rule) =>
  expect(await brokenRules(() => waitingStore(fault))).toEqual([rule]),
);

it("an adapter that hands out the values that it has cached breaks just that rule", async () => {
  const caching = (port) => {
    const cache = new Map();
    const shared = (record) => cache.get(record.revision) ?? cache.set(record.revision, record).get(record.revision);
    return { get: (space, key) => Effect.map(port.get(space, key), (record) => record && shared(record)) };
  };
  expect(await brokenRules(() => altered(memoryStorage(), caching))).toEqual([
    "values are copied on the way in and on the way out",
  ]);
});

it("an adapter that waits may not say that it is synchronous", async () =>
  expect(await brokenRules(() => altered(waitingStore(), () => ({ isSynchronous: true })))).toEqual([
    "a store that says it is synchronous never waits",
  ]));

it("an adapter may sleep on the clock, which stands still", async () => {
  const sleeping = (port) => ({ isSynchronous: false, count: (space) => Effect.delay(port.count(space), 1) });
  expect(await brokenRules(() => altered(memoryStorage(), sleeping))).toEqual([]);
});

it("a fault that no example shows is found in a history, which is shrunk and comes with its seed", async () => {
  const suite = storageContract(() => waitingStore("keeps an old expiry when a record is replaced"), { seed: 7 });
  const [message, ...others] = Object.values(await failuresOf(suite));
  expect(others).toEqual([]);
  expect(message).toMatch(/^The Storage adapter breaks a rule: any history .* should be .*\nHistory:\n.*\nSeed: 7$/s);
  expect(message.match(/"op":/g)).toHaveLength(2);
});

it("says what is wrong with its own arguments", async () => {
  expect(() => storageContract(memoryStorage() as any)).toThrow("emptyStore must be a function");
  expect(() => storageContract(memoryStorage, { runs: 0 })).toThrow("runs must be a whole number above 0");
  await expect(storageContract(() => ({}) as any)[0].run()).rejects.toThrow("should give a layer");
});
