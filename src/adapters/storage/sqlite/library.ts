/** What the store asks of a SQLite library. The SQL and the file are the same under each. */

/** Only these are bound: libsql aborts the process on some other types, such as a boolean. */
export type Parameter = string | number | null;

/** Rows are arrays. */
export interface Statement {
  run(parameters: Parameter[]): { readonly changes: number };
  get(parameters: Parameter[]): unknown;
  all(parameters: Parameter[]): unknown[];
}

export interface Database {
  exec(sql: string): unknown;
  prepare(sql: string): Statement;
  inTransaction(): boolean;
  close(): unknown;
}

/** Opens a database in memory, to which files can be attached by URL. */
export type SqliteLibrary = () => Database;
