import { chmodSync, existsSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import * as Either from "effect/Either";
import type { StorageError } from "../../../domain/storage/records.js";
import { Connection, createPrivately } from "./driver.js";
import { explain, failure, isLocked } from "./failures.js";
import { checkVersion, FORMAT, formatOf, migrate } from "./format.js";
import type { SqliteLibrary } from "./library.js";

const LOCK_WAIT_MS = 5_000;
/** A wait stops the whole process. So once one has run out, the next are short, until a write gets through. */
const SHORT_LOCK_WAIT_MS = 20;
/** The log is cut back to this after a large write. */
const LOG_LIMIT_BYTES = 8 * 1024 * 1024;
/** The mark of a folder such as the system's temporary one, which it would do harm to close. */
const STICKY = 0o1000;

/** Whether a write must outlive a power cut, which costs a sync of the disk, or only its process. */
type Durability = "FULL" | "NORMAL";

/** The store's file: opened when first needed, and made by the first write. Its methods throw only `StorageError`. */
export class StoreFile {
  private open?: { readonly connection: Connection; readonly inode: number | undefined; durability?: Durability };
  private waitMs = LOCK_WAIT_MS;
  private damage?: StorageError;

  constructor(
    readonly path: string,
    readonly library: SqliteLibrary,
  ) {}

  /** Nothing if there is no store yet. */
  read<A>(body: (connection: Connection) => A): A | undefined {
    return this.explaining(() => {
      const open = this.current() ?? (existsSync(this.path) ? this.connect() : undefined);
      return open && body(open.connection);
    });
  }

  write<A>(durability: Durability, body: (connection: Connection) => A): A {
    if (this.damage) throw this.damage;
    return this.explaining(() => {
      const open = this.current() ?? this.create();
      const { connection } = open;
      if (open.durability !== durability) connection.exec(`PRAGMA store.synchronous = ${durability}`);
      open.durability = durability;
      const result = connection.transaction(() => {
        checkVersion(connection, this.path);
        return body(connection);
      });
      this.setWait(LOCK_WAIT_MS);
      return result;
    });
  }

  /** To be called within a write, when the side files exist. Later ones take the mode of the file. */
  makePrivate(): void {
    const file = realpathSync(this.path);
    const folder = dirname(file);
    if (statSync(folder).mode & STICKY) {
      throw failure(this.path, "storage_failed", "a credential is not kept in a folder that all users share");
    }
    chmodSync(folder, 0o700);
    for (const path of [file, `${file}-wal`, `${file}-shm`]) if (existsSync(path)) chmodSync(path, 0o600);
  }

  close(): void {
    Either.try(() => this.open?.connection.close());
    this.open = undefined;
  }

  private inode(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.ino;
  }

  /** What is written to a file that has been deleted or replaced would be lost, so such a file is let go. */
  private current(): StoreFile["open"] {
    if (this.open && this.open.inode !== this.inode()) this.close();
    return this.open;
  }

  private create(): NonNullable<StoreFile["open"]> {
    createPrivately(this.path);
    return this.connect();
  }

  private connect(): NonNullable<StoreFile["open"]> {
    // Closing a writable connection folds a crashed writer's log into the file, even one that is then refused.
    if (existsSync(`${this.path}-wal`)) {
      const reader = new Connection(this.library, this.path, "ro", this.waitMs);
      try {
        formatOf(reader, this.path);
      } finally {
        reader.close();
      }
    }
    const connection = new Connection(this.library, this.path, "rw", this.waitMs);
    try {
      const format = formatOf(connection, this.path);
      this.useLog(connection);
      if (format < FORMAT) migrate(connection, this.path);
    } catch (error) {
      connection.close();
      throw error;
    }
    this.open = { connection, inode: this.inode() };
    return this.open;
  }

  /** SQLite does not wait for the lock that a change of journal needs, so the waiting is done here. */
  private useLog(connection: Connection): void {
    for (let waited = 0; ; waited += SHORT_LOCK_WAIT_MS) {
      const began = performance.now();
      try {
        connection.exec(`PRAGMA store.journal_mode = WAL; PRAGMA store.journal_size_limit = ${LOG_LIMIT_BYTES}`);
        return;
      } catch (error) {
        waited += performance.now() - began;
        if (!isLocked(error) || waited >= this.waitMs) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SHORT_LOCK_WAIT_MS);
      }
    }
  }

  private setWait(ms: number): void {
    if (this.waitMs !== ms) this.open?.connection.waitForLocks(ms);
    this.waitMs = ms;
  }

  private explaining<A>(body: () => A): A {
    try {
      return body();
    } catch (thrown) {
      const error = explain(this.path, thrown);
      if (error.code === "storage_locked") this.setWait(SHORT_LOCK_WAIT_MS);
      if (error.code === "storage_damaged" && this.open) this.damage = error;
      throw error;
    }
  }
}
