import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { StorageError } from "../../../domain/storage/records.js";
import type { ServerSettings } from "../../../domain/storage/settings.js";
import { Storage } from "../../../services/ports/storage.js";
import { portOver } from "../backend.js";
import { Link } from "./link.js";
import { serverOf } from "./server.js";
import { aftermathOf, waitingStore } from "./store.js";

/** A store in a PostgreSQL database, which hosts on any machines may share. Making it connects to nothing. */
export const openPostgres: NonNullable<Storage["Type"]["onServer"]> = (settings, onTrouble) =>
  Effect.gen(function* () {
    const server = yield* serverOf(settings);
    const link = new Link(server, onTrouble);
    const aftermath = aftermathOf(server, link);
    const waiting = yield* portOver(() => waitingStore(server, link, aftermath));
    return { ...waiting, link };
  });

export const postgresStorage = (settings: ServerSettings): Layer.Layer<Storage, StorageError> =>
  Layer.scoped(Storage, openPostgres(settings));
