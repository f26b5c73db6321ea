import { createRequire } from "node:module";
import type { Parameter, SqliteLibrary } from "./library.js";

/** As much of `bun:sqlite` as is used. */
type BunDatabase = new (
  location: string,
  flags: number,
) => {
  readonly inTransaction: boolean;
  run(sql: string): unknown;
  prepare(sql: string): {
    run(...parameters: Parameter[]): { readonly changes: number };
    values(...parameters: Parameter[]): unknown[];
  };
  close(): void;
};

/** SQLite's `SQLITE_OPEN_READWRITE` and `SQLITE_OPEN_URI`. */
const FLAGS = 0x02 | 0x40;

export const bunSqlite: SqliteLibrary = () => {
  const Database: BunDatabase = createRequire(import.meta.url)("bun:sqlite").Database;
  const database = new Database(":memory:", FLAGS);
  return {
    exec: (sql) => database.run(sql),
    prepare: (sql) => {
      const statement = database.prepare(sql);
      return {
        run: (parameters) => statement.run(...parameters),
        get: (parameters) => statement.values(...parameters)[0],
        all: (parameters) => statement.values(...parameters),
      };
    },
    inTransaction: () => database.inTransaction,
    close: () => database.close(),
  };
};
