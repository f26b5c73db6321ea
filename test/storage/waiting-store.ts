import { setImmediate as pause } from "node:timers/promises";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Storage, type StorageBackend, storageFrom } from "../../src/adapters/presets/effect.js";
import { select } from "../../src/adapters/testing/ports/storage/model.js";

export type Fault =
  | "writes before it has checked every condition"
  | "lets readers in between the writes of a commit"
  | "lets another commit in between the check and the writes"
  | "counts revisions from the record that is there"
  | "keeps a record at the moment of its expiry"
  | "asks its own clock"
  | "does not look at a commit's claim"
  | "takes any claim on the name for the commit's"
  | "lets another host in between looking for a claim and taking it"
  | "orders keys by UTF-16"
  | "keeps an old expiry when a record is replaced";

/** A store in memory whose every call waits. It is sound but for its `fault`. */
export const waitingStore = (fault?: Fault) => {
  let rows: any[] = [];
  let revision = 0;
  const claims = new Map<string, string>();
  const live = (space: string, given: number) => {
    const now = fault === "asks its own clock" ? Date.now() : given;
    const slack = Number(fault === "keeps a record at the moment of its expiry");
    return rows.filter((row) => row.space === space && (row.expiresAtMs ?? Infinity) + slack > now);
  };
  const at = ({ space, key }: any, now: number) => live(space, now).find((row) => row.key === key);
  const holds = (write: any, now: number) =>
    write.ifRevision === undefined || write.ifRevision === (at(write, now)?.revision ?? null);
  const apply = (write: any, now: number) => {
    const old = at(write, now);
    rows = rows.filter(({ space, key }) => space !== write.space || (write.op !== "clear" && key !== write.key));
    if (write.op !== "put") return;
    const row = { ...write, revision: ++revision };
    if (fault === "counts revisions from the record that is there") row.revision = (old?.revision ?? 0) + 1;
    if (fault === "keeps an old expiry when a record is replaced") row.expiresAtMs ??= old?.expiresAtMs;
    rows.push(row);
  };
  const stands = ({ name, token }) =>
    fault === "does not look at a commit's claim" ||
    (fault === "takes any claim on the name for the commit's" ? claims.has(name) : claims.get(name) === token);

  const backend: StorageBackend = {
    get: (space, key, now) => pause().then(() => at({ space, key }, now)),
    count: (space, now) => pause().then(() => live(space, now).length),
    list: async (space, query, now) => {
      await pause();
      const found = select(live(space, now), query);
      const isByKey = query.orderBy === "key" && !query.descending;
      return fault === "orders keys by UTF-16" && isByKey ? found.sort((a, b) => (a.key < b.key ? -1 : 1)) : found;
    },
    commit: async (writes, under, now) => {
      await pause();
      if (under && !stands(under)) return "claim-lost";
      const failing = writes.findIndex((write) => !holds(write, now));
      if (fault === "writes before it has checked every condition" && failing > 0) apply(writes[0], now);
      if (failing >= 0) return "conflict";
      if (fault === "lets another commit in between the check and the writes") await pause();
      for (const [index, write] of writes.entries()) {
        if (index > 0 && fault === "lets readers in between the writes of a commit") await pause();
        apply(write, now);
      }
      return "done";
    },
    claim: async ({ name, token }) => {
      await pause();
      if (claims.has(name)) return false;
      if (fault === "lets another host in between looking for a claim and taking it") await pause();
      claims.set(name, token);
      return true;
    },
    release: ({ name }) => pause().then(() => claims.delete(name)),
  };
  return storageFrom(() => pause(backend));
};

/** `layer`, with some of each host's members replaced. */
export const altered = (layer: Layer.Layer<Storage, unknown>, alter: (port: Storage["Type"]) => object) =>
  Layer.provide(
    Layer.effect(
      Storage,
      Effect.map(Storage, (port) => ({ ...port, ...alter(port) })),
    ),
    layer,
  );
