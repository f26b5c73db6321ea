import * as Effect from "effect/Effect";
import type { BlobInfo, BlobOperations, BlobStoreOptions } from "../../domain/contract/state.js";
import {
  checkBounds,
  checkKey,
  checkValue,
  checkWhole,
  expiryOf,
  MIB,
  overLimit,
  StateRefusal,
  spaceOf,
} from "../../domain/storage/plugin-state.js";
import type { StorageError, Write } from "../../domain/storage/records.js";
import { type Ground, type Operations, settle, unchanged } from "./operations.js";

const MAX_BLOB_BYTES = 100 * MIB;
const PLUGIN_LIMITS = { count: 50_000, bytes: 512 * MIB };
/** Bytes are encoded in pieces, each of which fits in the arguments of one call. */
const PIECE_BYTES = 12 * 1024;

type Info = BlobInfo<unknown>;

interface Usage {
  readonly count: number;
  readonly bytes: number;
}

/** One record for each plugin. Every change rewrites it, which keeps the limits true between hosts. */
interface Ledger {
  readonly writes: number;
  readonly usage: Readonly<Record<string, Usage>>;
}

const LEDGERS = "plugin-blob-ledgers";
const NONE: Usage = { count: 0, bytes: 0 };

const plus = (usage: Usage, blobs: ReadonlyArray<Info>, sign: 1 | -1 = 1): Usage => ({
  count: usage.count + sign * blobs.length,
  bytes: blobs.reduce((bytes, { sizeBytes }) => bytes + sign * sizeBytes, usage.bytes),
});

const encode = (bytes: Uint8Array): ReadonlyArray<string> =>
  Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, index) =>
    btoa(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES))),
  );

const decode = (pieces: ReadonlyArray<string>, size: number): Uint8Array => {
  const bytes = new Uint8Array(size);
  for (const [index, piece] of pieces.entries()) {
    const text = atob(piece);
    for (let at = 0; at < text.length; at++) bytes[index * PIECE_BYTES + at] = text.charCodeAt(at);
  }
  return bytes;
};

/** A blob is two records, so that a listing reads no bytes. The store does not expire them: their owner deletes them. */
export const blobOperations = (
  { storage, pluginId, now }: Ground,
  options: BlobStoreOptions,
): Operations<BlobOperations<unknown>> => {
  const bounds = checkBounds(options);
  const maxBytes = checkWhole("maxBytesPerNamespace", options.maxBytesPerNamespace, 1, PLUGIN_LIMITS.bytes);
  const maxBlobBytes = checkWhole("maxBytesPerEntry", options.maxBytesPerEntry, 1, Math.min(MAX_BLOB_BYTES, maxBytes));
  const infos = spaceOf("blobs", pluginId, bounds.namespace);
  const contents = spaceOf("blob-bytes", pluginId, bounds.namespace);

  const isExpired = ({ expiresAt = Infinity }: Info): boolean => expiresAt <= now();
  const all = Effect.map(storage.list(infos, { orderBy: "rank" }), (records) =>
    records.map(({ value }) => value as Info),
  );
  const at = (key: string) =>
    Effect.map(storage.get(infos, checkKey(key)), (found) => (found ? [found.value as Info] : []));

  const openLedger = Effect.map(storage.get(LEDGERS, pluginId), (record) => {
    const { writes, usage } = (record?.value ?? { writes: 0, usage: {} }) as Ledger;
    const { [infos]: own = NONE, ...others } = usage;
    const room = Object.values(others).reduce(
      (left, used) => ({ count: left.count - used.count, bytes: left.bytes - used.bytes }),
      PLUGIN_LIMITS,
    );
    return {
      rank: writes,
      fits: (added: Info, removed: Usage): boolean =>
        own.count + 1 - removed.count <= Math.min(bounds.maxEntries, room.count) &&
        own.bytes + added.sizeBytes - removed.bytes <= Math.min(maxBytes, room.bytes),
      /** The writes that delete `removed`, and account for it and for `added`. */
      change: (removed: ReadonlyArray<Info>, added: ReadonlyArray<Info> = []): Write[] => {
        const value: Ledger = {
          writes: writes + 1,
          usage: { ...others, [infos]: plus(plus(own, removed, -1), added) },
        };
        return [
          { op: "put", space: LEDGERS, key: pluginId, value, ifRevision: record?.revision ?? null },
          ...removed.flatMap(({ key }) => [infos, contents].map((space): Write => ({ op: "delete", space, key }))),
        ];
      },
    };
  });

  const remove = (choose: Effect.Effect<Info[], StorageError>): Effect.Effect<Info[], StorageError> =>
    settle(
      storage,
      Effect.zipWith(openLedger, choose, (ledger, chosen) => ({
        writes: chosen.length > 0 ? ledger.change(chosen) : [],
        result: chosen,
      })),
    );

  const put = (
    replaces: boolean,
    ...[given, bytes, metadata, lifetime]: Parameters<BlobOperations<unknown>["register"]>
  ) => {
    if (!(bytes instanceof Uint8Array)) throw new StateRefusal("The bytes must be a Uint8Array.");
    if (bytes.length > maxBlobBytes) throw overLimit(`The blob is over maxBytesPerEntry, ${maxBlobBytes}.`);
    const [key, createdAt] = [checkKey(given), now()];
    const expiresAt = expiryOf(bounds, lifetime?.ttlMs, createdAt);
    const info: Info = { key, metadata: checkValue(metadata), sizeBytes: bytes.length, createdAt, expiresAt };
    const pieces = encode(bytes);
    const plan = Effect.gen(function* () {
      const ledger = yield* openLedger;
      const removed = yield* at(key);
      if (removed.length > 0 && !replaces) return unchanged(false);
      let freed = plus(NONE, removed);
      for (const oldest of bounds.evicts && !ledger.fits(info, freed) ? yield* all : []) {
        if (ledger.fits(info, freed) || oldest.key === key || isExpired(oldest)) continue;
        removed.push(oldest);
        freed = plus(freed, [oldest]);
      }
      if (!ledger.fits(info, freed)) {
        throw overLimit(
          `The namespace ${bounds.namespace} has no room. Expired blobs count until deleteExpired() is called.`,
        );
      }
      const puts: Write[] = [
        { op: "put", space: infos, key, value: info, rank: ledger.rank },
        { op: "put", space: contents, key, value: pieces },
      ];
      return { writes: [...ledger.change(removed, [info]), ...puts], result: true };
    });
    return settle(storage, plan);
  };

  const expiredOf = Effect.map((blobs: Info[]) => blobs.filter(isExpired));

  return {
    register: (...args) => Effect.asVoid(put(true, ...args)),
    registerIfAbsent: (...args) => put(false, ...args),
    lookup: Effect.fnUntraced(function* (given) {
      const key = checkKey(given);
      while (true) {
        const record = yield* storage.get(infos, key);
        const info = record?.value as Info | undefined;
        if (!info || isExpired(info)) return undefined;
        const pieces = yield* storage.get(contents, key);
        // Another host may have replaced the blob between the two reads.
        if ((yield* storage.get(infos, key))?.revision !== record?.revision) continue;
        return pieces && { ...info, bytes: decode(pieces.value as string[], info.sizeBytes) };
      }
    }),
    entries: () => Effect.map(all, (blobs) => blobs.filter((info) => !isExpired(info))),
    delete: (key) => Effect.map(remove(at(key)), (removed) => removed.length > 0),
    deleteExpiredKey: (key) => Effect.map(remove(expiredOf(at(key))), ([removed]) => removed),
    deleteExpired: () => remove(expiredOf(all)),
    clear: () => Effect.asVoid(remove(all)),
  };
};
