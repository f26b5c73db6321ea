import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { describe, expect, it } from "vitest";
import type { Query, Write } from "../../src/domain/storage/records.js";
import { Storage } from "../../src/services/ports/storage.js";
import { fc } from "../support/property.js";

export const put = (key: string, value: unknown = key, more = {}): Write => ({
  op: "put",
  space: "s",
  key,
  value,
  ...more,
});

const keysOf = (records) => records.map(({ key }) => key);
const codeOf = (effect) => Effect.map(Effect.flip(effect), (error: any) => error.code);

const ODD_KEYS = [
  "",
  "a",
  "a\0",
  "a\0b",
  "ab",
  "A",
  "a%",
  "a_",
  "'",
  "é",
  "\ue000",
  "\ufffd",
  "😀",
  "\u{10ffff}",
  "1",
  "01",
];
const inByteOrder = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

const maybe = <A>(arbitrary: fc.Arbitrary<A>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const space = fc.constantFrom("s", "s\0t");
const key = fc.constantFrom(...ODD_KEYS);
const rank = fc.constantFrom(-1, 0, 1, 2, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER);
const condition = fc.constantFrom(undefined, undefined, undefined, "current", "current", "first", "absent");
const anyPut = fc.record({
  op: fc.constant("put"),
  space,
  key,
  condition,
  value: fc.jsonValue({ maxDepth: 2 }),
  rank: maybe(rank),
  ttl: maybe(fc.nat(20)),
});
const anyWrite = fc.oneof(
  { weight: 12, arbitrary: anyPut },
  { weight: 3, arbitrary: fc.record({ op: fc.constant("delete"), space, key, condition }) },
  { weight: 1, arbitrary: fc.record({ op: fc.constant("clear"), space }) },
);
const anyQuery = fc.record({
  orderBy: maybe(fc.constantFrom("key", "rank")),
  descending: fc.boolean(),
  keyPrefix: maybe(key),
  fromKey: maybe(key),
  beforeKey: maybe(key),
  minRank: maybe(rank),
  maxRank: maybe(rank),
  offset: maybe(fc.nat(2)),
  limit: maybe(fc.nat(4)),
});
const anyStep = fc.record({
  host: fc.nat(1),
  writes: fc.array(anyWrite, { maxLength: 4 }),
  wait: fc.nat(4),
  space,
  key,
  query: anyQuery,
});

const selectFrom = (records, query: Query) => {
  const { keyPrefix = "", minRank = -Infinity, maxRank = Infinity, offset = 0, limit = Infinity } = query;
  const sorted = records
    .filter(({ key, rank }) => key.startsWith(keyPrefix) && rank >= minRank && rank <= maxRank)
    .filter(({ key }) => inByteOrder(key, query.fromKey ?? "") >= 0)
    .filter(({ key }) => query.beforeKey === undefined || inByteOrder(key, query.beforeKey) < 0)
    .sort((a, b) => (query.orderBy === "rank" && a.rank - b.rank) || inByteOrder(a.key, b.key));
  return (query.descending ? sorted.reverse() : sorted).slice(offset, offset + limit);
};

/**
 * What every adapter of the storage port must do. `emptyStore` gives a layer over a new, empty store. Each build of
 * that layer is another host of the same store.
 */
export const storageContract = (name: string, emptyStore: () => Layer.Layer<Storage, unknown>) => {
  const run = (body: (store: Storage["Type"], openHost) => Generator<any, void, any>) => {
    const openHost = Effect.map(Layer.build(Layer.fresh(emptyStore())), Context.get(Storage));
    const program: any = Effect.flatMap(openHost, (store) => Effect.gen(() => body(store, openHost)));
    return Effect.runPromise(Effect.provide(Effect.scoped(program), TestContext.TestContext) as Effect.Effect<void>);
  };
  const test = (title: string, body: Parameters<typeof run>[0]) => it(title, () => run(body));

  describe(`the storage contract, on ${name}`, () => {
    test("an empty store has nothing", function* (store) {
      expect([yield* store.get("s", "a"), yield* store.list("s"), yield* store.count("s")]).toEqual([undefined, [], 0]);
      expect(yield* store.commit([])).toBe(true);
      expect(yield* store.commit([{ op: "delete", space: "s", key: "a", ifRevision: 1 }])).toBe(false);
    });

    test("any JSON comes back as it was, and as a copy", function* (store) {
      const value = { text: "a\0b \ud800 😀", numbers: [2 ** 53 - 1, 1e300, 0.1], none: null, big: "x".repeat(3e6) };
      const given = structuredClone(value);
      yield* store.commit([put("a", given), put("null", null), put("digits", "007")]);
      given.numbers.pop();
      ((yield* store.get("s", "a")) as any).value.numbers.pop();
      expect((yield* store.list("s")).map((record) => record.value)).toEqual([value, "007", null]);
    });

    test("keys are text, in the order of their UTF-8 bytes", function* (store) {
      yield* store.commit(ODD_KEYS.map((key) => put(key)));
      expect(keysOf(yield* store.list("s"))).toEqual(ODD_KEYS.toSorted(inByteOrder));
      expect(keysOf(yield* store.list("s", { keyPrefix: "a%" }))).toEqual(["a%"]);
      expect(yield* store.get("s", "\ud800")).toBeUndefined();
      expect(yield* store.list("s", { keyPrefix: "\ud83d" })).toEqual([]);
    });

    test("a commit with a write that cannot be stored stores nothing", function* (store) {
      const cycle: any = {};
      cycle.self = cycle;
      const faults = [{ value: undefined }, { value: 1n }, { value: cycle }, { key: "\ud800" }, { rank: 0.5 }];
      for (const fault of [...faults, { rank: 2 ** 53 }, { expiresAtMs: Number.NaN }]) {
        expect(yield* codeOf(store.commit([put("good"), put("bad", 1, fault)]))).toBe("storage_record_invalid");
      }
      expect(yield* store.count("s")).toBe(0);
    });

    test("a query's bounds may be infinite, and its counts negative", function* (store) {
      yield* store.commit(Array.from({ length: 200 }, (_, index) => put(`k${index}`)));
      expect(yield* store.list("s", { minRank: -Infinity, maxRank: Infinity, limit: Infinity })).toHaveLength(200);
      expect(yield* store.list("s", { limit: -1 })).toEqual([]);
      expect(keysOf(yield* store.list("s", { offset: -1, limit: 1.5 }))).toEqual(["k0"]);
    });

    test("a revision from before a delete does not hold again", function* (store) {
      yield* store.commit([put("a")]);
      const { revision } = (yield* store.get("s", "a")) as any;
      yield* store.commit([{ op: "clear", space: "s" }]);
      yield* store.commit([put("a")]);
      expect(yield* store.commit([put("b"), put("a", 2, { ifRevision: revision })])).toBe(false);
      expect(yield* store.get("s", "b")).toBeUndefined();
    });

    test("a record is absent from the moment of its expiry", function* (store) {
      yield* store.commit([put("a", 1, { expiresAtMs: 100 })]);
      yield* TestClock.adjust(99);
      expect(yield* store.get("s", "a")).toMatchObject({ value: 1, expiresAtMs: 100 });
      yield* TestClock.adjust(1);
      expect([yield* store.get("s", "a"), yield* store.list("s"), yield* store.count("s")]).toEqual([undefined, [], 0]);
      expect(yield* store.commit([put("a", 2, { ifRevision: null })])).toBe(true);
    });

    test("hosts that race to count lose no step", function* (store, openHost) {
      const step = (host) =>
        Effect.gen(function* () {
          const found: any = yield* host.get("s", "n");
          yield* Effect.yieldNow();
          return yield* host.commit([put("n", (found?.value ?? 0) + 1, { ifRevision: found?.revision ?? null })]);
        }).pipe(Effect.repeat({ until: Boolean }), Effect.repeatN(9));
      yield* Effect.forEach([store, yield* openHost, yield* openHost], step, { concurrency: "unbounded" });
      expect(yield* store.get("s", "n")).toMatchObject({ value: 30 });
    });

    test("a claim has one holder until its scope ends, and then fences its writes", function* (store, openHost) {
      const other = yield* openHost;
      const scope = yield* Scope.make();
      const claim = yield* Scope.extend(store.claim("job"), scope);
      expect([yield* Effect.scoped(store.claim("job")), yield* other.claim("job")]).toEqual([undefined, undefined]);
      expect(yield* other.claim("job\0two")).toMatchObject({ name: "job\0two" });
      expect(yield* store.commit([put("a", 1)], claim)).toBe(true);
      yield* Scope.close(scope, Exit.void);
      expect(yield* codeOf(store.commit([put("a", 2)], claim))).toBe("storage_claim_lost");
      expect(yield* other.claim("job")).toBeDefined();
      expect(yield* codeOf(store.commit([put("a", 3)], claim))).toBe("storage_claim_lost");
      expect(yield* other.get("s", "a")).toMatchObject({ value: 1 });
    });

    test("a closed host gives up its claims, keeps its records, and refuses calls", function* (store, openHost) {
      const scope = yield* Scope.make();
      const other = yield* Scope.extend(openHost, scope) as any;
      yield* other.commit([put("a")], yield* other.claim("job"));
      yield* Scope.close(scope, Exit.void);
      expect(yield* store.claim("job")).toBeDefined();
      expect(yield* store.count("s")).toBe(1);
      expect(yield* codeOf(other.get("s", "a"))).toBe("storage_closed");
    });

    test("a store that says it is synchronous never waits", function* (store) {
      const calls = Effect.all([store.commit([put("a")]), store.get("s", "a"), store.list("s"), store.count("s")]);
      expect(store.isSynchronous ? Effect.runSync(calls) : yield* calls).toMatchObject([true, { key: "a" }, [{}], 1]);
    });

    it("any history of two hosts agrees with a plain list of records", () =>
      fc.assert(
        fc.asyncProperty(fc.array(anyStep, { minLength: 10, maxLength: 40 }), (steps) =>
          run(function* (first, openHost) {
            const hosts = [first, yield* openHost];
            const revisions = new Map<string, number[]>();
            const seenAt = ({ space, key }: any): number[] => revisions.get(JSON.stringify([space, key])) ?? [];
            let model: any[] = [];
            const isAt = (at) => (record) => record.space === at.space && (at.op === "clear" || record.key === at.key);

            for (const step of steps as any[]) {
              const now = yield* Clock.currentTimeMillis;
              const writes = step.writes.map(({ condition, ttl, ...write }) => ({
                ...write,
                ifRevision: { current: seenAt(write).at(-1), first: seenAt(write)[0], absent: null }[condition],
                expiresAtMs: ttl === undefined ? undefined : now + ttl + 1,
              }));
              const holds = writes.every(
                (write) =>
                  write.ifRevision === undefined || write.ifRevision === (model.find(isAt(write))?.revision ?? null),
              );
              expect(yield* hosts[step.host].commit(writes)).toBe(holds);
              for (const write of holds ? writes : []) {
                model = model.filter((record) => !isAt(write)(record));
                const { op, space, key, value, rank = 0, expiresAtMs } = write;
                if (op === "put")
                  model.push({ space, key, rank, expiresAtMs, value: JSON.parse(JSON.stringify(value)) });
              }

              const reader = hosts[1 - step.host];
              for (const record of model.filter(({ revision }) => revision === undefined)) {
                record.revision = (yield* reader.get(record.space, record.key)).revision;
                expect(seenAt(record)).not.toContain(record.revision);
                revisions.set(JSON.stringify([record.space, record.key]), [...seenAt(record), record.revision]);
              }
              yield* TestClock.setTime(now + step.wait);
              model = model.filter(({ expiresAtMs = Infinity }) => expiresAtMs > now + step.wait);
              const records = model.filter(({ space }) => space === step.space).map(({ space, ...record }) => record);
              expect(yield* reader.get(step.space, step.key)).toEqual(records.find(({ key }) => key === step.key));
              expect(yield* reader.list(step.space, step.query)).toEqual(selectFrom(records, step.query));
              expect(yield* reader.list(step.space)).toEqual(selectFrom(records, {}));
              expect(yield* reader.count(step.space)).toBe(records.length);
            }
          }),
        ),
        { numRuns: 30 },
      ));
  });
};
