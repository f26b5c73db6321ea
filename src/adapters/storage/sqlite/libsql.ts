import { createRequire } from "node:module";
import type Libsql from "libsql";
import type { SqliteLibrary } from "./library.js";

/** Required on first use, and out of the bundler's sight: it is a native module, and a start does without it. */
export const libsql: SqliteLibrary = () => {
  const Database: typeof Libsql = createRequire(import.meta.url)("libsql");
  const database = new Database(":memory:");
  return {
    exec: (sql) => database.exec(sql),
    prepare: (sql) => {
      const statement = database.prepare(sql);
      return statement.reader ? statement.raw() : statement;
    },
    inTransaction: () => database.inTransaction,
    close: () => database.close(),
  };
};
