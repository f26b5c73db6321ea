import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { StorageError } from "../../../domain/storage/records.js";
import type { ServerSettings } from "../../../domain/storage/settings.js";
import { Storage, type Store } from "../../../services/ports/storage.js";
import { portOver } from "../backend.js";
import { recordsOver } from "../synchronous.js";
import { blockingStore } from "./blocking.js";
import { Link } from "./link.js";
import { serverOf } from "./server.js";
import { aftermathOf, waitingStore } from "./store.js";

/** A store in a PostgreSQL database, which hosts on any machines may share. Making it connects to nothing. */
export const openPostgres: NonNullable<Store["onServer"]> = (settings, onTrouble) =>
  Effect.gen(function* () {
    const server = yield* serverOf(settings);
    const link = new Link(server, onTrouble);
    const aftermath = aftermathOf(server, link);
    const waiting = yield* portOver(() => waitingStore(server, link, aftermath));
    const atOnce = yield* recordsOver(blockingStore(server, link, aftermath));
    // Not a FiberRef, which a fiber that was forked during the call would keep for life.
    let isBlocking = false;
    const way = (): typeof atOnce => (isBlocking ? atOnce : waiting);

    return {
      ...waiting,
      kind: "postgres",
      link,
      get: (space, key) => Effect.suspend(() => way().get(space, key)),
      list: (space, query) => Effect.suspend(() => way().list(space, query)),
      count: (space) => Effect.suspend(() => way().count(space)),
      commit: (writes, under) => Effect.suspend(() => way().commit(writes, under)),
      blocking: (call) => {
        const was = isBlocking;
        isBlocking = true;
        try {
          return call();
        } finally {
          isBlocking = was;
        }
      },
    };
  });

export const postgresStorage = (settings: ServerSettings): Layer.Layer<Storage, StorageError> =>
  Layer.scoped(Storage, openPostgres(settings));
