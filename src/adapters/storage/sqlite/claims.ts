import * as Either from "effect/Either";
import type { Claim } from "../../../domain/storage/records.js";
import type { Connection } from "./driver.js";
import { Presence } from "./presence.js";
import type { StoreFile } from "./store-file.js";

const RELEASE_RETRY_MS = 1_000;

export const stands = (connection: Connection, { name, token }: Claim): boolean =>
  connection.first("SELECT 1 FROM claims WHERE name = ? AND token = ?", name, token) !== undefined;

/** A claim is a row, which counts for as long as its holder is present. No power cut leaves a holder, so none is synced. */
export class Claims {
  private readonly presence: Presence;
  /** Claims that have ended, and whose rows could not be deleted yet. */
  private readonly ended = new Set<Claim>();
  private retry?: NodeJS.Timeout;

  constructor(private readonly file: StoreFile) {
    this.presence = new Presence(file);
  }

  take({ name, token }: Claim): boolean {
    const { presence } = this;
    return this.file.write("NORMAL", (connection) => {
      presence.announce();
      const [holder, held] =
        connection.first<[string, string]>("SELECT holder, token FROM claims WHERE name = ?", name) ?? [];
      if (holder === presence.id && !this.hasEnded(held)) return false;
      if (holder !== undefined && holder !== presence.id) {
        if (presence.isAlive(holder)) return false;
        connection.run("DELETE FROM claims WHERE holder = ?", holder);
      }
      connection.run("INSERT OR REPLACE INTO claims VALUES (?, ?, ?)", name, presence.id, token);
      return true;
    });
  }

  hasEnded(token: string | undefined): boolean {
    return [...this.ended].some((claim) => claim.token === token);
  }

  release(claim: Claim): void {
    this.ended.add(claim);
    this.deleteEnded();
  }

  close(): void {
    clearTimeout(this.retry);
    this.presence.withdraw();
  }

  /** A full disk or a lock must not leave a claim standing against other hosts once it has passed. */
  private deleteEnded(): void {
    clearTimeout(this.retry);
    const deleteRows = (connection: Connection): void => {
      for (const { name, token } of this.ended) {
        connection.run("DELETE FROM claims WHERE name = ? AND token = ?", name, token);
      }
    };
    const outcome = Either.try(() => this.file.read(() => true) && this.file.write("NORMAL", deleteRows));
    if (Either.isRight(outcome)) this.ended.clear();
    else this.retry = setTimeout(() => this.deleteEnded(), RELEASE_RETRY_MS).unref();
  }
}
