import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { type Claim, type Query, StorageError, type Stored } from "../../domain/storage/records.js";
import {
  canExist,
  checkName,
  claimLost,
  decode,
  type EncodedWrite,
  encodeWrite,
  storageError,
  storeClosed,
  windowOf,
} from "../../domain/storage/rules.js";
import { Storage } from "../../services/ports/storage.js";

/** A query with its defaults filled in. Ranks and counts are safe integers, and the counts are not negative. */
export type BackendQuery = Required<Omit<Query, "beforeKey">> & Pick<Query, "beforeKey">;

export type Outcome = "done" | "conflict" | "claim-lost";

/**
 * One host's connection to a store. Values are JSON text, and names are valid Unicode. A record whose `expiresAtMs` is
 * `now` or less is absent. A method that rejects gives `storage_failed`, unless it rejects with a `StorageError`.
 */
export interface StorageBackend {
  get(space: string, key: string, now: number): Promise<Stored<string> | undefined>;
  list(space: string, query: BackendQuery, now: number): Promise<ReadonlyArray<Stored<string>>>;
  count(space: string, now: number): Promise<number>;
  /** In one step: checks that `under` stands, then that every `ifRevision` holds, then makes the writes in order. */
  commit(writes: ReadonlyArray<EncodedWrite>, under: Claim | undefined, now: number): Promise<Outcome>;
  /** False while anyone holds the name. A claim must also end when its process does. */
  claim(claim: Claim): Promise<boolean>;
  release(claim: Claim): Promise<unknown>;
  /** Called once, after each claim has been released. */
  close?(): Promise<unknown>;
}

const SAFE = Number.MAX_SAFE_INTEGER;

/** Nothing if no record can fit. */
export const filledIn = (query: Query): BackendQuery | undefined => {
  const { orderBy = "key", descending = false, keyPrefix = "", fromKey = "", beforeKey } = query;
  const minRank = Math.max(Math.ceil(query.minRank ?? -SAFE), -SAFE);
  const maxRank = Math.min(Math.floor(query.maxRank ?? SAFE), SAFE);
  const [offset, limit] = windowOf(query);
  if (!(minRank <= maxRank)) return undefined;
  return { orderBy, descending, keyPrefix, fromKey, beforeKey, minRank, maxRank, offset, limit };
};

const explain = (thrown: unknown): StorageError => {
  if (thrown instanceof StorageError) return thrown;
  // The parser's own message would quote what is stored.
  if (thrown instanceof SyntaxError) return storageError("storage_failed", "The store has a record that is not JSON.");
  const reason = thrown instanceof Error ? thrown.message.split("\n", 1).join() : String(thrown);
  return new StorageError({
    code: "storage_failed",
    message: `The store cannot be used (${reason}).`,
    fix: "Check the store and its adapter, and try again.",
  });
};

const settled = <A>(call: () => A | Promise<A>): Effect.Effect<A, StorageError> =>
  Effect.tryPromise({ try: async () => call(), catch: explain });

export const portOver = (
  open: () => StorageBackend | Promise<StorageBackend>,
): Effect.Effect<Storage["Type"], StorageError, Scope.Scope> =>
  Effect.gen(function* () {
    const clock = yield* Effect.clock;
    const held = new Set<Claim>();
    let isClosed = false;
    const backend = yield* Effect.acquireRelease(settled(open), (opened) =>
      Effect.suspend(() => {
        isClosed = true;
        return Effect.forEach([...held], release);
      }).pipe(Effect.zipRight(Effect.ignore(settled(() => opened.close?.())))),
    );
    const release = (claim: Claim | undefined): Effect.Effect<void> =>
      Effect.ignore(settled(() => claim && held.delete(claim) && backend.release(claim)));
    const attempt = <A>(call: (now: number) => Promise<A>): Effect.Effect<A, StorageError> =>
      settled(() => (isClosed ? Promise.reject(storeClosed()) : call(clock.unsafeCurrentTimeMillis())));

    return {
      isSynchronous: false,
      get: (space, key) =>
        attempt(async (now) => {
          const row = canExist(space, key) ? await backend.get(space, key, now) : undefined;
          return row && decode(row);
        }),
      list: (space, query = {}) =>
        attempt(async (now) => {
          const filled = canExist(space, query.keyPrefix) && filledIn(query);
          return filled ? (await backend.list(space, filled, now)).map(decode) : [];
        }),
      count: (space) => attempt(async (now) => (canExist(space) ? backend.count(space, now) : 0)),
      // Else an interrupted caller's write could land after what it does next.
      commit: (writes, under) =>
        attempt(async (now) => {
          const outcome = await backend.commit(writes.map(encodeWrite), under, now);
          if (under && outcome === "claim-lost") throw claimLost(under);
          if (outcome === "done" || outcome === "conflict") return outcome === "done";
          throw new TypeError('its commit gave neither "done" nor "conflict"');
        }).pipe(Effect.uninterruptible),
      claim: (name) =>
        Effect.acquireRelease(
          attempt(async () => {
            checkName(name);
            const claim: Claim = { name, token: crypto.randomUUID() };
            if (!(await backend.claim(claim))) return undefined;
            held.add(claim);
            return claim;
          }),
          release,
        ),
    };
  });

/** The storage port over a store that answers with promises. `open` is called once for each host. */
export const storageFrom = (open: () => StorageBackend | Promise<StorageBackend>): Layer.Layer<Storage, StorageError> =>
  Layer.scoped(Storage, portOver(open));
