/** The statements on records and claims. Each is one round trip. */
import type { Claim, Stored } from "../../../domain/storage/records.js";
import type { EncodedWrite } from "../../../domain/storage/rules.js";
import type { BackendQuery, Outcome } from "../backend.js";
import type { Row, Statement } from "./connection.js";
import { HEAD_BYTES, presenceKey } from "./format.js";

const SWEEP_BATCH = 500;

const COLUMNS = "encode(key, 'hex'), value, revision, rank, expires_at";
const LIVE_IN_SPACE = "space_id = sha256($1) AND (expires_at IS NULL OR expires_at > $2)";
const headOf = (key: string): string => `substr(${key}::bytea, 1, ${HEAD_BYTES})`;

/** A name as a `bytea`, in a spelling that sorts as its bytes do. */
const bytes = (name: string): string => `\\x${Buffer.from(name).toString("hex")}`;

const toStored = ([key, value, revision, rank, expiresAtMs]: Row): Stored<string> => ({
  key: Buffer.from(String(key), "hex").toString(),
  value: String(value),
  revision: Number(revision),
  rank: Number(rank),
  ...(expiresAtMs !== null && { expiresAtMs: Number(expiresAtMs) }),
});

export const isTrue = (rows: ReadonlyArray<Row>): boolean => rows[0]?.[0] === "t";

export const getRecord = (space: string, key: string, now: number): Statement<Stored<string> | undefined> => ({
  name: "get",
  text: `SELECT ${COLUMNS} FROM chela.records WHERE ${LIVE_IN_SPACE} AND head = ${headOf("$3")} AND key_id = sha256($3)`,
  values: [bytes(space), now, bytes(key)],
  read: ([row]) => row && toStored(row),
});

export const listRecords = (space: string, query: BackendQuery, now: number): Statement<Stored<string>[]> => {
  const { orderBy, keyPrefix, fromKey, beforeKey, minRank, maxRank } = query;
  const from = [bytes(keyPrefix), bytes(fromKey)].sort()[1];
  // No UTF-8 text has the byte FF, so this bound is above every key with the prefix.
  const before = [`${bytes(keyPrefix)}ff`, ...(beforeKey === undefined ? [] : [bytes(beforeKey)])].sort()[0];
  const narrows = {
    key: Boolean(keyPrefix || fromKey || beforeKey),
    rank: minRank > Number.MIN_SAFE_INTEGER || maxRank < Number.MAX_SAFE_INTEGER,
  };
  const index = narrows.key === narrows.rank ? orderBy : narrows.key ? "key" : "rank";
  const direction = query.descending ? "DESC" : "ASC";
  const order = [...(orderBy === "rank" ? ["rank"] : []), "head", "key"].map((column) => `${column} ${direction}`);
  const found = `chela.records WHERE ${LIVE_IN_SPACE} AND rank BETWEEN $5 AND $6
    AND head BETWEEN ${headOf("$3")} AND ${headOf("$4")} AND key >= $3 AND key < $4`;
  // With sorting switched off, asking for an index's order is what names the index.
  const source =
    index === orderBy ? found : `(SELECT * FROM ${found} ORDER BY ${index === "key" ? "head" : "rank"} OFFSET 0) found`;
  return {
    name: `list ${index} ${orderBy} ${direction}`,
    text: `SELECT ${COLUMNS} FROM ${source} ORDER BY ${order.join()} OFFSET $7 LIMIT $8`,
    values: [bytes(space), now, from, before, minRank, maxRank, query.offset, query.limit],
    read: (rows) => rows.map(toStored),
  };
};

export const countRecords = (space: string, now: number): Statement<number> => ({
  name: "count",
  text: `SELECT count(*) FROM chela.records WHERE ${LIVE_IN_SPACE}`,
  values: [bytes(space), now],
  read: (rows) => Number(rows[0]?.[0]),
});

/** Which commit this is: the host's id if it has joined, and the connection's name and count. */
export interface Sender {
  readonly host: string | undefined;
  readonly name: string;
  readonly serial: number;
}

/** To the server, 0 means absent. No record has that revision, nor -1. */
const conditionOf = (write: EncodedWrite): number | undefined =>
  write.op === "clear" || write.ifRevision === undefined
    ? undefined
    : write.ifRevision === null
      ? 0
      : write.ifRevision || -1;

export const commitWrites = (
  { host, name, serial }: Sender,
  writes: ReadonlyArray<EncodedWrite>,
  under: Claim | undefined,
  now: number,
): Statement<Outcome> => {
  const puts = writes.map((write) => (write.op === "put" ? write : undefined));
  return {
    name: "commit",
    text: "SELECT chela.commit_writes($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
    values: [
      ...[host && presenceKey(host), name, serial, under && bytes(under.name), under?.token, now],
      writes.map(({ op }) => op),
      writes.map(({ space }) => bytes(space)),
      writes.map((write) => (write.op === "clear" ? undefined : bytes(write.key))),
      writes.map(conditionOf),
      puts.map((put) => put?.rank),
      puts.map((put) => put?.expiresAtMs),
      puts.map((put) => put?.value),
    ],
    read: (rows) => rows[0]?.[0] as Outcome,
  };
};

/** It waits for no lock, so it can be in no deadlock. It gives whether there may be more. */
export const sweepRecords = (now: number): Statement<boolean> => ({
  name: "sweep",
  text: `DELETE FROM chela.records WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM chela.records WHERE expires_at <= $1 LIMIT ${SWEEP_BATCH} FOR UPDATE SKIP LOCKED)) RETURNING 1`,
  values: [now],
  read: (rows) => rows.length === SWEEP_BATCH,
});

export const takeClaim = (host: string, { name, token }: Claim): Statement<boolean> => ({
  name: "claim",
  text: "SELECT chela.take_claim($1, $2, $3)",
  values: [presenceKey(host), bytes(name), token],
  read: isTrue,
});

export const releaseClaim = ({ name, token }: Claim): Statement<void> => ({
  name: "release",
  text: "DELETE FROM chela.claims WHERE id = sha256($1) AND token = $2",
  values: [bytes(name), token],
  read: () => {},
});
