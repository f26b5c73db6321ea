// A storage adapter that keeps everything in one JSON file. It shows what an adapter must do, and no more: each call
// reads the whole file, and only the hosts of one process, given one layer, may share it.
import { readFile, rename, writeFile } from "node:fs/promises";
import { storageFrom } from "chela";

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

const fits = ({ key, rank }, { keyPrefix, fromKey, beforeKey, minRank, maxRank }) =>
  key.startsWith(keyPrefix) &&
  byBytes(key, fromKey) >= 0 &&
  (beforeKey === undefined || byBytes(key, beforeKey) < 0) &&
  rank >= minRank &&
  rank <= maxRank;

const isAt = (record, { space, key }) => record.space === space && (key === undefined || record.key === key);

export const jsonFileStorage = (path) => {
  const claims = new Map();
  let lastCommit = Promise.resolve();

  const load = async (now) => {
    const text = await readFile(path, "utf8").catch((error) => {
      if (error.code !== "ENOENT") throw error;
      return '{ "revision": 0, "records": [] }';
    });
    const { revision, records } = JSON.parse(text);
    return { revision, records: records.filter(({ expiresAtMs = Infinity }) => expiresAtMs > now) };
  };
  const find = async (at, now) => (await load(now)).records.filter((record) => isAt(record, at));

  const commit = async (writes, under, now) => {
    let { revision, records } = await load(now);
    if (under && claims.get(under.name) !== under.token) return "claim-lost";
    const revisionAt = (at) => records.find((record) => isAt(record, at))?.revision ?? null;
    if (writes.some((write) => write.ifRevision !== undefined && write.ifRevision !== revisionAt(write))) {
      return "conflict";
    }
    for (const { op, space, key, value, rank, expiresAtMs } of writes) {
      records = records.filter((record) => !isAt(record, { space, key }));
      // One counter for the whole store, so that a deleted key's revision never comes again.
      if (op === "put") records.push({ space, key, value, rank, expiresAtMs, revision: ++revision });
    }
    // A reader sees the old file or the new one.
    await writeFile(`${path}.new`, JSON.stringify({ revision, records }), { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
    return "done";
  };

  return storageFrom(() => ({
    get: async (space, key, now) => (await find({ space, key }, now))[0],
    count: async (space, now) => (await find({ space }, now)).length,
    list: async (space, query, now) => {
      const found = (await find({ space }, now)).filter((record) => fits(record, query));
      found.sort((a, b) => (query.orderBy === "rank" && a.rank - b.rank) || byBytes(a.key, b.key));
      return (query.descending ? found.reverse() : found).slice(query.offset, query.offset + query.limit);
    },
    // One at a time, as a database's transactions would be.
    commit: (...args) => {
      const outcome = lastCommit.then(() => commit(...args));
      lastCommit = outcome.catch(() => {});
      return outcome;
    },
    claim: async ({ name, token }) => {
      if (claims.has(name)) return false;
      claims.set(name, token);
      await lastCommit; // One under the previous claim may still be on its way to the disk.
      return true;
    },
    release: async ({ name }) => claims.delete(name),
  }));
};
