import { storageError } from "../../../domain/storage/rules.js";
import type { Connection } from "./driver.js";
import { failure } from "./failures.js";

/** "Chla", in the header's `application_id`. */
const APPLICATION_ID = 0x43686c61;

/** Step n takes a file from format n to n + 1. A step that has been released never changes: add one, and a sample file. */
const MIGRATIONS: ReadonlyArray<string> = [
  `CREATE TABLE store.records (
     revision INTEGER PRIMARY KEY AUTOINCREMENT,
     space TEXT NOT NULL,
     key TEXT NOT NULL,
     rank INTEGER NOT NULL,
     expires_at INTEGER,
     value TEXT NOT NULL
   );
   CREATE UNIQUE INDEX store.records_by_key ON records (space, key);
   CREATE INDEX store.records_by_rank ON records (space, rank, key);
   CREATE INDEX store.records_by_expiry ON records (expires_at, space) WHERE expires_at IS NOT NULL;
   CREATE TABLE store.claims (name TEXT PRIMARY KEY, holder TEXT NOT NULL, token TEXT NOT NULL) WITHOUT ROWID;`,
];

export const FORMAT = MIGRATIONS.length;

const numberOf = (connection: Connection, sql: string): number => connection.first<[number]>(sql)?.[0] ?? 0;

/** Refuses a newer format. A newer Chela may migrate the file at any time, so each write asks again. */
export const checkVersion = (connection: Connection, file: string): number => {
  const version = numberOf(connection, "PRAGMA store.user_version");
  if (version <= FORMAT) return version;
  throw storageError("storage_too_new", `${file} has format ${version}, and this Chela reads up to ${FORMAT}.`);
};

/** The format of a file that is ours, or 0 for an empty one. It only reads. */
export const formatOf = (connection: Connection, file: string): number => {
  // In this order, a store that another process is just making is seen as empty or as ours, and never as foreign.
  const isEmpty = numberOf(connection, "SELECT count(*) FROM store.sqlite_schema") === 0;
  const owner = numberOf(connection, "PRAGMA store.application_id");
  if (owner === APPLICATION_ID) return checkVersion(connection, file);
  if (owner === 0 && isEmpty) return 0;
  throw failure(file, "storage_foreign", "it is another program's database");
};

/** Every step or none. Of several processes that try at once, one does the work. */
export const migrate = (connection: Connection, file: string): void =>
  connection.transaction(() => {
    for (const step of MIGRATIONS.slice(formatOf(connection, file))) connection.exec(step);
    connection.exec(`PRAGMA store.application_id = ${APPLICATION_ID}; PRAGMA store.user_version = ${FORMAT}`);
  });
