import type { Query, Stored } from "../../../domain/storage/records.js";
import { type EncodedWrite, windowOf } from "../../../domain/storage/rules.js";
import type { Connection } from "./driver.js";
import type { Parameter } from "./library.js";

type Row = [key: string, value: string, revision: number, rank: number, expiresAtMs: number | null];

/** The key comes as JSON, since libsql cuts a text at its first NUL. */
const COLUMNS = "json_quote(key), value, revision, rank, expires_at";
const LIVE = "(expires_at IS NULL OR expires_at > ?)";
const AT_KEY = `FROM records WHERE space = ? AND key = ? AND ${LIVE}`;
const SWEEP_BATCH = 500;

const decode = ([key, value, revision, rank, expiresAtMs]: Row): Stored => ({
  key: JSON.parse(key),
  value: JSON.parse(value),
  revision,
  rank,
  ...(expiresAtMs !== null && { expiresAtMs }),
});

export const getRecord = (connection: Connection, space: string, key: string, now: number): Stored | undefined => {
  const row = connection.first<Row>(`SELECT ${COLUMNS} ${AT_KEY}`, space, key, now);
  return row && decode(row);
};

export const revisionOf = (connection: Connection, space: string, key: string, now: number): number | undefined =>
  connection.first<[number]>(`SELECT revision ${AT_KEY}`, space, key, now)?.[0];

export const listRecords = (connection: Connection, space: string, query: Query, now: number): Stored[] => {
  const { orderBy = "key", keyPrefix, fromKey, beforeKey, minRank, maxRank } = query;
  const filters: Array<readonly [sql: string, ...Parameter[]]> = [
    ["space = ?", space],
    [LIVE, now],
  ];
  // No UTF-8 text has the byte FF, so this bound is above every key with the prefix.
  if (keyPrefix) filters.push(["key >= ? AND key < ? || CAST(x'ff' AS TEXT)", keyPrefix, keyPrefix]);
  if (fromKey) filters.push(["key >= ?", fromKey]);
  if (beforeKey !== undefined) filters.push(["key < ?", beforeKey]);
  if (minRank !== undefined) filters.push(["rank >= ?", minRank]);
  if (maxRank !== undefined) filters.push(["rank <= ?", maxRank]);
  // The index is named, so that the cost does not hang on the planner's guess.
  const narrows = {
    key: Boolean(keyPrefix || fromKey || beforeKey),
    rank: minRank !== undefined || maxRank !== undefined,
  };
  const index = narrows.key === narrows.rank ? orderBy : narrows.key ? "key" : "rank";
  const direction = query.descending ? "DESC" : "ASC";
  const order = orderBy === "rank" ? `rank ${direction}, key ${direction}` : `key ${direction}`;
  const sql = `SELECT ${COLUMNS} FROM records INDEXED BY records_by_${index === "rank" ? "rank" : "key"}
    WHERE ${filters.map(([condition]) => condition).join(" AND ")} ORDER BY ${order} LIMIT ?, ?`;
  return connection.all<Row>(sql, ...filters.flatMap(([, ...values]) => values), ...windowOf(query)).map(decode);
};

/** Both terms are answered from an index, so no value is read. */
export const countRecords = (connection: Connection, space: string, now: number): number => {
  const sql = `SELECT (SELECT count(*) FROM records WHERE space = ?)
    - (SELECT count(*) FROM records INDEXED BY records_by_expiry WHERE expires_at <= ? AND space = ?)`;
  return connection.first<[number]>(sql, space, now, space)?.[0] ?? 0;
};

/** A put makes a new row, whose id is the revision: SQLite never gives one twice. */
export const applyWrite = (connection: Connection, write: EncodedWrite): number => {
  if (write.op === "clear") return connection.run("DELETE FROM records WHERE space = ?", write.space);
  const { space, key } = write;
  if (write.op === "delete") return connection.run("DELETE FROM records WHERE space = ? AND key = ?", space, key);
  const sql = "INSERT OR REPLACE INTO records (space, key, rank, expires_at, value) VALUES (?, ?, ?, ?, ?)";
  return connection.run(sql, space, key, write.rank, write.expiresAtMs ?? null, write.value);
};

/** Deletes a batch of expired records, so that no commit is held up for long. */
export const sweepRecords = (connection: Connection, now: number): number =>
  connection.run(
    `DELETE FROM records WHERE revision IN (SELECT revision FROM records WHERE expires_at <= ? LIMIT ${SWEEP_BATCH})`,
    now,
  );
