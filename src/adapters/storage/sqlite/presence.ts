import { existsSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as Either from "effect/Either";
import { Connection, createPrivately } from "./driver.js";
import { isLocked } from "./failures.js";
import type { StoreFile } from "./store-file.js";

const HOST_ID = /^[0-9a-f-]{36}$/;

/**
 * Which hosts are alive. Each that takes claims keeps an empty file of its own locked, and the system drops that lock
 * when the process ends, however it ends. No pid or clock is involved. Node has no file locks, so they are SQLite's.
 *
 * `announce` and `isAlive` are called under the store's write lock, so no host sees a file between its making and locking.
 */
export class Presence {
  readonly id: string = crypto.randomUUID();
  private own?: { readonly file: string; readonly lock: Connection };

  constructor(private readonly store: StoreFile) {}

  /** Also clears away the files of hosts that have died. */
  announce(): void {
    if (this.own && existsSync(this.own.file)) return;
    this.withdraw();
    const folder = this.folder();
    const file = join(folder, this.id);
    createPrivately(file);
    const lock = new Connection(this.store.library, file, "rw", 0);
    try {
      lock.exec("PRAGMA store.journal_mode = MEMORY; BEGIN EXCLUSIVE");
    } catch (error) {
      lock.close();
      throw error;
    }
    this.own = { file, lock };
    for (const id of readdirSync(folder)) {
      if (HOST_ID.test(id) && !this.isAlive(id)) rmSync(join(folder, id), { force: true });
    }
  }

  isAlive(id: string): boolean {
    const file = join(this.folder(), id);
    try {
      new Connection(this.store.library, file, "ro", 0).close();
      return false;
    } catch (error) {
      if (isLocked(error)) return true;
      if (existsSync(file)) throw error;
      return false;
    }
  }

  withdraw(): void {
    const { own } = this;
    this.own = undefined;
    if (!own) return;
    Either.try(() => own.lock.close());
    Either.try(() => rmSync(own.file));
  }

  /** Beside the real file, so that hosts which reach it through different links see each other. */
  private folder(): string {
    return `${realpathSync(this.store.path)}-hosts`;
  }
}
