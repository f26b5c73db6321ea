import * as Either from "effect/Either";
import type { Entry } from "../../../domain/storage/export-format.js";
import type { ServerSettings } from "../../../domain/storage/settings.js";
import { Connection, type Row } from "../postgres/connection.js";
import { explain, isRefusal, outcomeUnknown } from "../postgres/failures.js";
import { CHECK_FORMAT, HAS_STORE, MIGRATE, PRESENT_HOSTS } from "../postgres/format.js";
import { isTrue } from "../postgres/records.js";
import { serverOf } from "../postgres/server.js";
import { noStore, storeInUse, storeNotEmpty, type WholeStore } from "./store.js";

const BATCH_RECORDS = 1000;
const BATCH_BYTES = 1024 * 1024;
/** Far more than a host's statements get, since one of these sorts or counts the whole store. */
const STATEMENT_MS = 600_000;

const LIVE = "(expires_at IS NULL OR expires_at > $1)";

type Run = (text: string, ...values: unknown[]) => Promise<ReadonlyArray<Row>>;

const runOn =
  (connection: Connection): Run =>
  (text, ...values) =>
    connection.run({ text, values, read: (rows) => rows }, STATEMENT_MS);

/** Few round trips for small records, and little memory for large ones. */
async function* inBatches<A>(items: AsyncIterable<A>, sizeOf: (item: A) => number): AsyncGenerator<A[]> {
  let batch: A[] = [];
  let size = 0;
  for await (const item of items) {
    size += sizeOf(item);
    if (batch.push(item) < BATCH_RECORDS && size < BATCH_BYTES) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Each row's place and size, in order. So the server sorts no values, and within one snapshot no row moves. */
async function* places(run: Run, now: number): AsyncGenerator<Row> {
  const query = `SELECT ctid, octet_length(key) + octet_length(value) FROM chela.records WHERE ${LIVE} ORDER BY space, key`;
  await run(`DECLARE places NO SCROLL CURSOR FOR ${query}`, now);
  for (;;) {
    const rows = await run(`FETCH ${BATCH_RECORDS} FROM places`);
    if (rows.length === 0) return;
    yield* rows;
  }
}

const AT_PLACES = `SELECT encode(space, 'hex'), encode(key, 'hex'), value, rank, expires_at FROM chela.records
  WHERE ctid = ANY ($1::tid[]) ORDER BY space, key`;

const toEntry = ([space, key, value, rank, expiresAtMs]: Row): Entry => ({
  space: Buffer.from(String(space), "hex").toString(),
  key: Buffer.from(String(key), "hex").toString(),
  value: String(value),
  rank: Number(rank),
  expiresAtMs: expiresAtMs === null ? undefined : Number(expiresAtMs),
});

const insert = (run: Run, batch: ReadonlyArray<Entry>): Promise<unknown> =>
  run(
    `INSERT INTO chela.records (space, key, value, rank, expires_at)
     SELECT * FROM unnest($1::bytea[], $2::bytea[], $3::text[], $4::bigint[], $5::double precision[])`,
    batch.map(({ space }) => Buffer.from(space)),
    batch.map(({ key }) => Buffer.from(key)),
    batch.map(({ value }) => value),
    batch.map(({ rank }) => rank),
    batch.map(({ expiresAtMs }) => expiresAtMs),
  );

/** Over one connection, which is no host. Ending it undoes a transaction that was not committed. */
export const wholePostgres = (settings: ServerSettings): WholeStore => {
  const server = Either.getOrThrowWith(serverOf(settings), (error) => error);
  const { address } = server;
  return {
    name: address,

    async *dump(now) {
      const connection = new Connection(server, "chela export");
      const run = runOn(connection);
      try {
        await connection.open({ statement_timeout: STATEMENT_MS });
        await run(CHECK_FORMAT);
        if (!isTrue(await run(`SELECT ${HAS_STORE}`))) throw noStore(address);
        // Locked before the snapshot is taken, since an older snapshot would find the table empty after an import.
        await run("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        await run("LOCK chela.records IN ACCESS SHARE MODE");
        for await (const batch of inBatches(places(run, now), ([, size]) => Number(size))) {
          const wanted = batch.map(([place]) => place);
          yield* (await run(AT_PLACES, wanted)).map(toEntry);
        }
      } catch (thrown) {
        throw explain(address, thrown);
      } finally {
        connection.end();
      }
    },

    async restore(entries, replace, now) {
      const connection = new Connection(server, "chela import");
      const run = runOn(connection);
      try {
        await connection.open({ statement_timeout: STATEMENT_MS });
        await run("BEGIN");
        // Its lock lasts until the commit, and a host that starts meanwhile has to wait for it.
        await run(MIGRATE);
        if ((await run(PRESENT_HOSTS)).length > 0) throw storeInUse(address);
        await run("LOCK chela.records");
        const replaced = Number((await run(`SELECT count(*) FROM chela.records WHERE ${LIVE}`, now))[0]?.[0]);
        if (replaced > 0 && !replace) throw storeNotEmpty(address, replaced);
        await run("TRUNCATE chela.records");
        for await (const batch of inBatches(entries, ({ key, value }) => key.length + value.length)) {
          await insert(run, batch);
        }
        await run("COMMIT").catch((thrown) => Promise.reject(isRefusal(thrown) ? thrown : outcomeUnknown(address)));
        return replaced;
      } catch (thrown) {
        throw explain(address, thrown);
      } finally {
        connection.end();
      }
    },
  };
};
