import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { openPostgres } from "../../src/adapters/storage/postgres/layer.js";
import { sql } from "./support.js";

export const put = (key: string, value: unknown = key, more = {}): any => ({
  op: "put",
  space: "s",
  key,
  value,
  ...more,
});

/** One host's store, with nothing above it. A call that fails gives its error. */
export const openStore = async (url: string, settings = {}) => {
  const scope = Effect.runSync(Scope.make());
  const run = (effect): Promise<any> => Effect.runPromise(Scope.extend(Effect.merge(effect), scope) as any);
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void));
  onTestFinished(close);
  const port = await run(openPostgres({ url, ...settings }));
  const signals: any[] = [];
  port.link.listen((signal) => signals.push(signal));
  return {
    refusal: await port.link.open(),
    link: port.link,
    signals,
    heard: () => signals.filter(({ type }) => type === "message").map(({ text }) => text),
    value: async (key: string) => run(Effect.map(port.get("s", key), (found: any) => found?.value)),
    list: (query = {}, space = "s") => run(port.list(space, query)),
    commit: (writes, under?) => run(port.commit(writes, under)),
    commitAtOnce: (writes) => port.blocking(() => Effect.runSync(Effect.merge(port.commit(writes)) as any)),
    claim: (name: string) => run(port.claim(name)),
    /** Holds the claim while `work` runs. */
    holding: (name: string, work: () => Promise<unknown>) =>
      run(Effect.scoped(Effect.zipRight(port.claim(name), Effect.promise(work)))),
    close,
  };
};

/** Keeps statements from writing to one of the store's tables, until `free`. */
export const lockTable = async (url: string, table: string) => {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`BEGIN; LOCK chela.${table} IN SHARE MODE`);
  return () => client.query("COMMIT");
};

/** The backends in this database that wait for a lock in a statement that has these words. */
export const waiting = (words: string) =>
  `FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%${words}%'`;

export const untilWaiting = (url: string, words: string) =>
  expect.poll(() => sql(url, `SELECT ${waiting(words)}`)).toHaveLength(1);
