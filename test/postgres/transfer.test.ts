import { describe, expect, it } from "vitest";
import { PASSWORD } from "../../bench/hosts/postgres.mjs";
import { postgresStorage } from "../../src/adapters/storage/postgres/layer.js";
import { wholePostgres } from "../../src/adapters/storage/transfer/postgres.js";
import { bothSides, newSqlite, put, recordsIn } from "../storage/transfer-support.js";
import { fc } from "../support/property.js";
import { newDatabase, sql, wireTo } from "./support.js";

const onPostgres = (url: string) => bothSides(() => postgresStorage({ url }), wholePostgres({ url }));
const newPostgres = async () => onPostgres(await newDatabase());

/** Enough for several chunks of an export, and several batches of an import. */
const many = (value: string) =>
  Array.from({ length: 2500 }, (_, index) => put("many", String(index).padStart(4, "0"), value.repeat(100)));

it("records are the same after a move from SQLite to PostgreSQL and back", async () => {
  const SPACES = ["", "a", "a\0", "é", "🦀"];
  const odd = fc.array(fc.constantFrom("\0", "\\", "'", '"', "\n", "\r", "\u2028", "\uffff", "🦀", "a", "A", "é"));
  const name = fc.oneof(
    odd.map((letters) => letters.join("")),
    fc.string({ unit: "binary" }),
    fc.constantFrom("x", "y").map((end) => "long".repeat(1000) + end),
  );
  const record = fc.record({
    space: fc.constantFrom(...SPACES),
    key: name,
    value: fc.oneof(fc.jsonValue({ stringUnit: "binary" }), name, fc.constantFrom("\ud800", "large".repeat(50_000))),
    rank: fc.maxSafeInteger(),
    expiresAtMs: fc.option(fc.oneof(fc.double({ min: 1e14, max: 1e300, noNaN: true }), fc.nat()), { nil: undefined }),
  });
  const [first, server, last] = [newSqlite(), await newPostgres(), newSqlite()];
  const host = await first.open();
  await fc.assert(
    fc.asyncProperty(fc.array(record, { minLength: 1, maxLength: 30, size: "max" }), async (records) => {
      await host.commit([
        ...SPACES.map((space) => ({ op: "clear", space })),
        ...records.map((it) => ({ op: "put", ...it })),
      ]);
      const [wanted, fromSqlite] = [await Promise.all(SPACES.map(host.list)), await first.export()];
      await server.import(fromSqlite, true);
      const fromServer = await server.export();
      await last.import(fromServer, true);
      expect(await server.list(...SPACES)).toEqual(wanted);
      expect(await last.list(...SPACES)).toEqual(wanted);
      expect(recordsIn(fromServer)).toEqual(recordsIn(fromSqlite));
    }),
    { numRuns: 25 },
  );
});

describe.each([
  ["SQLite", async () => newSqlite()],
  ["PostgreSQL", newPostgres],
])("%s", (_name, newStore) => {
  const filled = async () => {
    const store = await newStore();
    await store.commit(many("a"));
    return { store, text: await store.export() };
  };

  it("exports one snapshot, and a host's writes get through meanwhile", async () => {
    const { store, text } = await filled();
    const host = await store.open();
    const commits: boolean[] = [];
    const during = await store.export(async () => commits.push(await host.commit([...many("b"), put("z", "new")])));
    expect(recordsIn(during)).toEqual(recordsIn(text));
    expect(commits.filter(Boolean).length).toBeGreaterThan(2);
  });

  it("imports into a store that has records only to replace them, and wholly or not at all", async () => {
    const [{ text }, store] = [await filled(), await newStore()];
    await store.commit([put("old", "key")]);
    await expect(store.import(text)).rejects.toMatchObject({ code: "import_store_not_empty" });
    await expect(store.import(text.slice(0, -10), true)).rejects.toMatchObject({ code: "import_cut_short" });
    expect(await store.list("old", "many")).toMatchObject([[{ key: "key" }], []]);
    expect(await store.import(text, true)).toMatchObject({ records: 2500, replaced: 1 });
    expect(recordsIn(await store.export())).toEqual(recordsIn(text));
  });

  it("takes a store whose records have all expired for empty", async () => {
    const [{ text }, store] = [await filled(), await newStore()];
    await store.commit([put("many", "0000", 1, { expiresAtMs: 1 })]);
    expect(await store.import(text)).toMatchObject({ records: 2500, replaced: 0 });
  });

  it("refuses an import while a host has the store open, even an idle one", async () => {
    const { store, text } = await filled();
    const host = await store.open();
    await host.list("none");
    await expect(store.import(text, true)).rejects.toMatchObject({ code: "import_store_in_use" });
    expect(await host.commit([put("still", "works")])).toBe(true);
    await host.close();
    expect(await store.import(text, true)).toMatchObject({ replaced: 2501 });
  });
});

it("exporting an empty database says so, and makes nothing in it", async () => {
  const url = await newDatabase();
  const tables = () => sql(url, "SELECT count(*) FROM pg_class");
  const before = await tables();
  const error = await onPostgres(url)
    .export()
    .catch((thrown) => thrown);
  expect(error.code).toBe("export_no_store");
  expect(error.message).not.toContain(PASSWORD);
  expect(await tables()).toEqual(before);
});

it("a lost connection fails an export before its trailer, and an import leaves the store as it was", async () => {
  const url = await newDatabase();
  const [direct, wire] = [onPostgres(url), await wireTo(url)];
  await direct.commit(many("a"));
  const text = await direct.export();
  await expect(onPostgres(wire.url).export(async () => wire.cut())).rejects.toMatchObject({
    code: "storage_unavailable",
  });

  await direct.commit([put("old", "key")]);
  wire.mend();
  async function* cutOnTheWay() {
    // In small parts, so that the import has begun by the time that the last is asked for.
    yield* text
      .slice(0, -10)
      .split(/(?<=\n)/)
      .map((line) => Buffer.from(line));
    wire.cut();
    yield Buffer.from(text.slice(-10));
  }
  await expect(onPostgres(wire.url).import(cutOnTheWay(), true)).rejects.toMatchObject({ code: "storage_unavailable" });
  expect(recordsIn(await direct.export())).toHaveLength(2501);
});
