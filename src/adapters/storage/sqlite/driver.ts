import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Database, Parameter, SqliteLibrary, Statement } from "./library.js";

/**
 * One SQLite file, as the schema `store`. It must exist.
 *
 * libsql's `close` leaves a file open until each prepared statement has been collected. So the file is attached to a
 * database in memory, and detaching it closes it at once.
 */
export class Connection {
  private readonly database: Database;
  private readonly statements = new Map<string, Statement>();

  constructor(library: SqliteLibrary, file: string, mode: "ro" | "rw", waitMs: number) {
    this.database = library();
    try {
      this.waitForLocks(waitMs);
      // Through `exec`, since a prepared statement that meets a lock stays active.
      this.exec(`ATTACH '${pathToFileURL(file).href.replaceAll("'", "''")}?mode=${mode}' AS store`);
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  waitForLocks(ms: number): void {
    this.exec(`PRAGMA busy_timeout = ${ms}`);
  }

  exec(sql: string): void {
    this.database.exec(sql);
  }

  /** Gives the number of rows that it changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return this.using(sql, (statement) => statement.run(parameters).changes);
  }

  first<Row extends unknown[]>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.using(sql, (statement) => statement.get(parameters) as Row | undefined);
  }

  all<Row extends unknown[]>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.using(sql, (statement) => statement.all(parameters) as Row[]);
  }

  /** It takes the write lock first, so what `body` reads stays true until the commit. */
  transaction<A>(body: () => A): A {
    try {
      this.exec("BEGIN IMMEDIATE");
      const result = body();
      this.exec("COMMIT");
      return result;
    } finally {
      // After some failures, such as a full disk, SQLite has rolled back already.
      if (this.database.inTransaction()) this.exec("ROLLBACK");
    }
  }

  close(): void {
    try {
      if (this.database.inTransaction()) this.exec("ROLLBACK");
      this.exec("DETACH store");
    } finally {
      this.database.close();
    }
  }

  private using<A>(sql: string, use: (statement: Statement) => A): A {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.database.prepare(sql);
      this.statements.set(sql, statement);
    }
    try {
      return use(statement);
    } catch (error) {
      // libsql does not reset a statement that has failed.
      this.statements.delete(sql);
      throw error;
    }
  }
}

/**
 * Makes an empty file for its owner alone; SQLite gives its side files the same mode. One that exists is not opened,
 * since closing any descriptor of a file drops all the locks that the process has on it.
 */
export const createPrivately = (file: string): void => {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
};
