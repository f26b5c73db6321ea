import type { Query } from "../../../../domain/storage/records.js";
import { same, show } from "../cases.js";
import { inByteOrder, ODD_KEYS } from "./model.js";
import { keysOf, put, type Rules, refused, type StoreUser } from "./store.js";

const everyRead = async (store: StoreUser): Promise<unknown[]> => [
  await store.get("s", "a"),
  await store.list("s"),
  await store.count("s"),
];

export const recordRules: Rules = {
  "an empty store has nothing": async ({ store }) => {
    same("What get, list and count give", await everyRead(store), [undefined, [], 0]);
    same("The answer to a commit of no writes", await store.commit([]), true);
  },

  "any JSON comes back as it was": async ({ store }) => {
    const object = { text: "a\0b \ud800 😀", numbers: [2 ** 53 - 1, 1e300, 0.1], none: null, z: 1, a: 2 };
    for (const value of [object, null, false, 0, "", "007", [], "x".repeat(3e6)]) {
      await store.commit([put("a", value)]);
      const found = (await store.get("s", "a"))?.value;
      same("The value", found, value);
      same("The order of its members", JSON.stringify(found), JSON.stringify(value));
    }
  },

  "values are copied on the way in and on the way out": async ({ store }) => {
    const given = [1];
    await store.commit([put("a", given)]);
    const read = async () => [(await store.get("s", "a"))?.value, (await store.list("s"))[0]?.value];
    given.push(2);
    same("The value, after the writer has changed its own", await read(), [[1], [1]]);
    for (const value of await read()) if (Array.isArray(value)) value.push(3);
    same("The value, after a reader has changed its own", await read(), [[1], [1]]);
  },

  "keys are text, in the order of their UTF-8 bytes": async ({ store }) => {
    await store.commit(ODD_KEYS.map((key) => put(key)));
    same("The list of keys", keysOf(await store.list("s")), ODD_KEYS.toSorted(inByteOrder));
    same('The keys with the prefix "a%"', keysOf(await store.list("s", { keyPrefix: "a%" })), ["a%"]);
    same("The record under half a surrogate pair", await store.get("s", "\ud800"), undefined);
    same("The list with half a surrogate pair as prefix", await store.list("s", { keyPrefix: "\ud83d" }), []);
  },

  "a query picks by key and by rank, and breaks ties by key": async ({ store }) => {
    const ranks = { d: 2, ba: 10, c: -1, bb: 2, a: Number.MAX_SAFE_INTEGER };
    await store.commit(Object.entries(ranks).map(([key, rank]) => put(key, 1, { rank })));
    const answers: ReadonlyArray<readonly [Query, string]> = [
      [{ orderBy: "rank" }, "c bb d ba a"],
      [{ orderBy: "rank", descending: true }, "a ba d bb c"],
      [{ descending: true, offset: 1, limit: 2 }, "c bb"],
      [{ keyPrefix: "b", orderBy: "rank" }, "bb ba"],
      [{ fromKey: "ba", beforeKey: "c" }, "ba bb"],
      [{ minRank: 2, maxRank: 10 }, "ba bb d"],
      [{ minRank: 1.5, maxRank: 9.5 }, "bb d"],
    ];
    for (const [query, keys] of answers) {
      same(`The list for ${show(query)}`, keysOf(await store.list("s", query)), keys.split(" "));
    }
  },

  "a query's bounds may be infinite, and its counts negative": async ({ store }) => {
    await store.commit(Array.from({ length: 200 }, (_, index) => put(`k${index}`)));
    const lengths: ReadonlyArray<readonly [Query, number]> = [
      [{ minRank: -Infinity, maxRank: Infinity, limit: Infinity }, 200],
      [{ minRank: Infinity }, 0],
      [{ limit: -1 }, 0],
      [{ offset: -1, limit: 1.5 }, 1],
    ];
    for (const [query, length] of lengths) {
      same(`The length of the list for ${show(query)}`, (await store.list("s", query)).length, length);
    }
  },

  "spaces are apart": async ({ store }) => {
    const spaces = ["s", "S", "s\0t", "s/t", "s%"];
    await store.commit(spaces.map((space) => put("a", space, { space })));
    await store.commit([{ op: "clear", space: "s" }]);
    for (const space of spaces) {
      const values = (await store.list(space)).map(({ value }) => value);
      same(`What ${show(space)} holds once "s" is cleared`, values, space === "s" ? [] : [space]);
    }
  },

  "a record is absent from the moment of its expiry, by the host's clock": async ({ store, time }) => {
    const expiresAtMs = time.now + 100;
    await store.commit([put("a", 1, { expiresAtMs })]);
    time.now = expiresAtMs - 1;
    same("The expiry of the record, 1 ms before it", (await store.get("s", "a"))?.expiresAtMs, expiresAtMs);
    time.now = expiresAtMs;
    same("What get, list and count give at the expiry", await everyRead(store), [undefined, [], 0]);
    same("The answer to a commit that wants it absent", await store.commit([put("a", 2, { ifRevision: null })]), true);
  },

  "a closed host keeps its records, and refuses calls": async ({ store, openHost }) => {
    await store.commit([put("a")]);
    await store.close();
    await refused("A get after closing", store.get("s", "a"), "storage_closed");
    await refused("A commit after closing", store.commit([put("b")]), "storage_closed");
    same("The keys that the next host finds", keysOf(await (await openHost()).list("s")), ["a"]);
  },
};
