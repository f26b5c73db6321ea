import type * as Layer from "effect/Layer";
import { claimLost, conditionsHold } from "../../../domain/storage/rules.js";
import type { Storage } from "../../../services/ports/storage.js";
import { synchronousStorage } from "../synchronous.js";
import { Claims, stands } from "./claims.js";
import type { SqliteLibrary } from "./library.js";
import { libsql } from "./libsql.js";
import { applyWrite, countRecords, getRecord, listRecords, revisionOf, sweepRecords } from "./records.js";
import { StoreFile } from "./store-file.js";

/** A store in one SQLite file, which any hosts on this machine may share. Building the layer touches nothing. */
export const sqliteStorage = (path: string, library: SqliteLibrary = libsql): Layer.Layer<Storage> =>
  synchronousStorage("sqlite", () => {
    const file = new StoreFile(path, library);
    const claims = new Claims(file);
    return {
      get: (space, key, now) => file.read((connection) => getRecord(connection, space, key, now)),
      list: (space, query, now) => file.read((connection) => listRecords(connection, space, query, now)) ?? [],
      count: (space, now) => file.read((connection) => countRecords(connection, space, now)) ?? 0,
      commit: (writes, under, now) => {
        // Deleting from a store that does not exist is no reason to make one.
        const isMoot = !under && writes.every(({ op }) => op !== "put") && !file.read(() => true);
        if (isMoot) return conditionsHold(writes, () => undefined);
        return file.write("FULL", (connection) => {
          if (writes.some((write) => write.op === "put" && write.isSecret)) file.makePrivate();
          if (under && (claims.hasEnded(under.token) || !stands(connection, under))) throw claimLost(under);
          if (!conditionsHold(writes, (space, key) => revisionOf(connection, space, key, now))) return false;
          sweepRecords(connection, now);
          for (const write of writes) applyWrite(connection, write);
          return true;
        });
      },
      claim: (claim) => claims.take(claim),
      release: (claim) => claims.release(claim),
      close: () => {
        claims.close();
        file.close();
      },
    };
  });
