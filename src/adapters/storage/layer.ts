import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Storage } from "../../services/ports/storage.js";
import { type ConfigOptions, resolveStateDir } from "../config/environment.js";
import { memoryStorage } from "./memory.js";
import { sqliteStorage } from "./sqlite/layer.js";
import type { SqliteLibrary } from "./sqlite/library.js";

export interface StorageOptions extends ConfigOptions {
  /**
   * Where sessions, jobs and plugins' state are kept: in a file in the state folder, or until the host closes, or by an
   * adapter of your own. By default it is the database at the config's `storage.url`, and without one that file.
   */
  readonly storage?: "sqlite" | "memory" | Layer.Layer<Storage, unknown>;
}

export const STORE_FILE = "chela.sqlite";

const onServer: Storage["Type"]["onServer"] = (...given) =>
  Effect.flatMap(
    Effect.promise(() => import("./postgres/layer.js")),
    ({ openPostgres }) => openPostgres(...given),
  );

export const storageLayer = (options: StorageOptions, library?: SqliteLibrary): Layer.Layer<Storage> => {
  const { storage } = options;
  if (typeof storage === "object") return Layer.orDie(storage);
  if (storage === "memory") return memoryStorage();
  const file = sqliteStorage(join(resolveStateDir(options), STORE_FILE), library);
  return storage
    ? file
    : Layer.map(file, (built) => Context.make(Storage, { ...Context.get(built, Storage), onServer }));
};
