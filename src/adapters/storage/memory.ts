import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Query, StorageError, type Stored, type Write } from "../../domain/storage/records.js";
import { Storage } from "../../services/storage.js";

/** Values are kept as text, so that nothing is shared with a caller and only JSON survives. */
type Space = Map<string, Stored<string>>;

const byKey = (a: Stored, b: Stored): number => Buffer.compare(Buffer.from(a.key), Buffer.from(b.key));

const select = (records: ReadonlyArray<Stored<string>>, query: Query): ReadonlyArray<Stored<string>> => {
  const { keyPrefix = "", minRank = -Infinity, maxRank = Infinity, offset = 0, limit = Infinity } = query;
  const sorted = records
    .filter(({ key, rank }) => key.startsWith(keyPrefix) && rank >= minRank && rank <= maxRank)
    .sort((a, b) => (query.orderBy === "rank" && a.rank - b.rank) || byKey(a, b));
  return (query.descending ? sorted.reverse() : sorted).slice(offset, offset + limit);
};

/** A store that lasts as long as the process. The hosts that are given the same layer share it. */
export const memoryStorage = (): Layer.Layer<Storage> => {
  const spaces = new Map<string, Space>();
  const claims = new Map<string, string>();
  let revision = 0;

  return Layer.effect(
    Storage,
    Effect.map(Effect.clock, (clock) => {
      const isLive = (record: Stored | undefined): record is Stored<string> =>
        record !== undefined && (record.expiresAtMs ?? Infinity) > clock.unsafeCurrentTimeMillis();
      const find = (space: string, key: string) => [spaces.get(space)?.get(key)].find(isLive);
      const all = (space: string) => [...(spaces.get(space)?.values() ?? [])].filter(isLive);
      const read = (record: Stored<string>): Stored => ({ ...record, value: JSON.parse(record.value) });
      const holds = (write: Write): boolean =>
        write.op === "clear" ||
        write.ifRevision === undefined ||
        write.ifRevision === (find(write.space, write.key)?.revision ?? null);
      const prepare = (write: Write): (() => unknown) => {
        if (write.op === "clear") return () => spaces.delete(write.space);
        if (write.op === "delete") return () => spaces.get(write.space)?.delete(write.key);
        const { space, key, rank = 0, expiresAtMs } = write;
        const record = {
          key,
          value: JSON.stringify(write.value),
          rank,
          ...(expiresAtMs !== undefined && { expiresAtMs }),
        };
        return () => spaces.set(space, (spaces.get(space) ?? new Map()).set(key, { ...record, revision: ++revision }));
      };

      return {
        isSynchronous: true,
        get: (space, key) => Effect.sync(() => [find(space, key) ?? []].flat().map(read)[0]),
        list: (space, query = {}) => Effect.sync(() => select(all(space), query).map(read)),
        count: (space) => Effect.sync(() => all(space).length),
        commit: (writes, under) =>
          Effect.suspend(() => {
            if (under && claims.get(under.name) !== under.token) {
              const message = `This host no longer holds ${under.name}, so its write was refused.`;
              return new StorageError({ code: "storage_claim_lost", message, fix: "Try again." });
            }
            if (!writes.every(holds)) return Effect.succeed(false);
            for (const apply of writes.map(prepare)) apply();
            return Effect.succeed(true);
          }),
        claim: (name) =>
          Effect.acquireRelease(
            Effect.sync(() => {
              if (claims.has(name)) return undefined;
              const token = crypto.randomUUID();
              claims.set(name, token);
              return { name, token };
            }),
            (claim) => Effect.sync(() => claim && claims.delete(name)),
          ),
      };
    }),
  );
};
