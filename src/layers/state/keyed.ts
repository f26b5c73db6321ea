import * as Effect from "effect/Effect";
import type { KeyedOperations, StateComparison, StateEntry, StateObservation } from "../../domain/contract/state.js";
import {
  type Bounds,
  checkBatch,
  checkKey,
  checkNamespace,
  checkValue,
  checkWhole,
  expiryOf,
  overLimit,
  StateRefusal,
  spaceOf,
} from "../../domain/storage/plugin-state.js";
import type { StorageError, Stored, Write } from "../../domain/storage/records.js";
import { type Ground, type Operations, type Plan, settle, unchanged } from "./operations.js";

/** An entry's rank is its place in the order of writing. */
type Found = Stored<{ readonly value: unknown; readonly createdAt: number }>;

/** For each namespace, the last place given out. Every put moves it, so two hosts cannot both take the last room. */
const HEADS = "plugin-state-heads";

/** What to do with an entry, and what to answer. */
type Decision<A> = { readonly result: A; readonly set?: { value: unknown; ttlMs?: number }; readonly remove?: boolean };

const entryOf = (record: Stored): StateEntry<unknown> => {
  const { key, value, expiresAtMs } = record as Found;
  return { key, ...value, ...(expiresAtMs !== undefined && { expiresAt: expiresAtMs }) };
};

/** Without `bounds` the store is a retained one. */
export const keyedOperations = (
  { storage, pluginId, now }: Ground,
  namespace: string,
  bounds: Bounds | undefined,
  assertCurrent?: () => void,
): Operations<KeyedOperations<unknown>> => {
  const space = spaceOf(bounds ? "state" : "retained", pluginId, namespace);
  const find = (key: string, from = space) =>
    storage.get(from, checkKey(key)) as Effect.Effect<Found | undefined, StorageError>;
  const reading = <A, B>(read: Effect.Effect<A, StorageError>, answer: (found: A) => B) =>
    Effect.map(read, (found) => {
      assertCurrent?.();
      return answer(found);
    });

  const nextPlace = Effect.map(storage.get(HEADS, space), (head) => {
    const rank = Number(head?.value ?? 0) + 1;
    const write: Write = { op: "put", space: HEADS, key: space, value: rank, ifRevision: head?.revision ?? null };
    return { rank, write };
  });

  const makeRoom = Effect.fnUntraced(function* (key: string, isNew: boolean) {
    if (!bounds) return [];
    const excess = (yield* storage.count(space)) + Number(isNew) - bounds.maxEntries;
    if (excess <= 0 || (!bounds.evicts && !isNew)) return [];
    if (!bounds.evicts) throw overLimit(`The namespace ${namespace} is at its limit of ${bounds.maxEntries} entries.`);
    const oldest = yield* storage.list(space, { orderBy: "rank", limit: excess + 1 });
    const evicted = oldest.filter((other) => other.key !== key).slice(0, excess);
    return evicted.map(({ key, revision }): Write => ({ op: "delete", space, key, ifRevision: revision }));
  });

  /** Reads an entry and acts on it, as one step. */
  const change = <A>(given: string, decide: (found: Found | undefined) => Decision<A>, alsoAssert?: () => void) => {
    const key = checkKey(given);
    const plan = Effect.gen(function* () {
      const found = yield* find(key);
      const { result, set, remove } = decide(found);
      const address = { space, key, ifRevision: found?.revision ?? null };
      if (!set) return { result, writes: remove ? [{ op: "delete", ...address }] : [] } satisfies Plan<A>;
      const value = { value: checkValue(set.value), createdAt: now() };
      const expiresAtMs = expiryOf(bounds, set.ttlMs, value.createdAt);
      const { rank, write } = yield* nextPlace;
      const put: Write = { op: "put", ...address, value, rank, expiresAtMs };
      return { result, writes: [write, ...(yield* makeRoom(key, !found)), put] };
    });
    return settle<A>(storage, plan, () => {
      assertCurrent?.();
      alsoAssert?.();
    });
  };

  const deleteIf = (key: string, test: (current: unknown) => boolean, alsoAssert?: () => void) =>
    change(
      key,
      (found) => {
        const remove = found !== undefined && Boolean(test(found.value.value));
        return { result: remove, remove };
      },
      alsoAssert,
    );

  const comparisonPrefix = (key: string): string => JSON.stringify([space, checkKey(key)]);
  const observation = (key: string, found: Found | undefined): StateObservation<unknown> => ({
    value: found?.value.value,
    comparison: `${comparisonPrefix(key)}${found?.revision ?? ""}`,
  });

  const planMove = Effect.fnUntraced(function* (from: string, pairs: ReadonlyArray<readonly [string, string]>) {
    const { rank, write } = yield* nextPlace;
    const writes: Write[] = [write];
    const [moved, filled] = [new Set<string>(), new Set<string>()];
    for (const [sourceKey, targetKey] of pairs) {
      const source = moved.has(sourceKey) ? undefined : yield* find(sourceKey, from);
      if (!source) continue;
      if (source.expiresAtMs !== undefined) throw new StateRefusal("An entry that expires cannot be retained.");
      if (!filled.has(targetKey) && !(yield* find(targetKey))) {
        writes.push({ op: "put", space, key: targetKey, value: source.value, rank, ifRevision: null });
      }
      writes.push({ op: "delete", space: from, key: sourceKey, ifRevision: source.revision });
      moved.add(sourceKey);
      filled.add(targetKey);
    }
    return moved.size === 0 ? unchanged(0) : { writes, result: moved.size };
  });

  return {
    register: (key, value, options) =>
      change(key, () => ({ result: undefined, set: { value, ttlMs: options?.ttlMs } }), options?.assertCurrent),
    registerIfAbsent: (key, value, options) =>
      change(key, (found) => (found ? { result: false } : { result: true, set: { value, ttlMs: options?.ttlMs } })),
    update: (key, next, options) =>
      change(key, (found) => {
        const value = next(found?.value.value);
        return value === undefined ? { result: false } : { result: true, set: { value, ttlMs: options?.ttlMs } };
      }),
    delete: (key, options) => deleteIf(key, () => true, options?.assertCurrent),
    deleteIf: (key, test) => deleteIf(key, test),
    deleteIfEqual: (key, expected) => {
      if (expected !== null && typeof expected === "object") throw new StateRefusal("Only a scalar can be compared.");
      checkValue(expected);
      return deleteIf(key, (current) => current === expected);
    },
    consume: (key) => change(key, (found) => ({ result: found?.value.value, remove: found !== undefined })),
    clear: () =>
      settle(storage, Effect.succeed({ writes: [{ op: "clear", space }], result: undefined }), assertCurrent),
    lookup: (key) => reading(find(key), (found) => found?.value.value),
    lookupMany: (keys) =>
      reading(Effect.all(checkBatch("The keys", keys).map((key) => find(key))), (all) =>
        all.map((found) => ({ ok: true as const, value: found?.value.value })),
      ),
    count: () => reading(storage.count(space), (count) => count),
    entries: () => reading(storage.list(space, { orderBy: "rank" }), (all) => all.map(entryOf)),
    entriesInKeyRange: (range) => {
      const { keyStartInclusive: fromKey, keyEndExclusive: beforeKey, limit, order = "asc" } = range ?? {};
      if (typeof fromKey !== "string" || typeof beforeKey !== "string" || !["asc", "desc"].includes(order)) {
        throw new StateRefusal('A range needs two keys, and its order is "asc" or "desc".');
      }
      const bounds = { fromKey: fromKey.toWellFormed(), beforeKey: beforeKey.toWellFormed() };
      const query = { ...bounds, limit: checkWhole("limit", limit), descending: order === "desc" };
      return reading(storage.list(space, query), (all) => all.map(entryOf));
    },
    observe: (key) => reading(find(key), (found) => observation(key, found)),
    compareAndApply: (key, comparison, intent) => {
      if (!String(comparison).startsWith(comparisonPrefix(key))) {
        throw new StateRefusal("The comparison is not from observe() on this store and key.");
      }
      if (
        !["update set", "update keep", "delete delete", "delete keep"].includes(
          `${intent?.operation} ${intent?.action}`,
        )
      ) {
        throw new StateRefusal("The intent must set or keep in an update, or delete or keep in a delete.");
      }
      return change<StateComparison<unknown>>(key, (found) => {
        const current = observation(key, found);
        if (current.comparison !== comparison) return { result: { status: "conflict", current } };
        if (intent.action === "set") return { result: { status: "applied" }, set: intent };
        const remove = intent.action === "delete" && found !== undefined;
        return { result: { status: remove ? "applied" : "unchanged" }, remove };
      });
    },
    moveEntriesFrom: (source) => {
      if (bounds) throw new StateRefusal("Entries can be moved only into a retained store.");
      const from = spaceOf("state", pluginId, checkNamespace(source?.namespace));
      const pairs = checkBatch("entries", source.entries).map(
        (pair) => [checkKey(pair?.sourceKey), checkKey(pair?.targetKey)] as const,
      );
      return settle(storage, planMove(from, pairs), assertCurrent);
    },
  };
};
