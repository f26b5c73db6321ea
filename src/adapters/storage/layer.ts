import { join } from "node:path";
import * as Layer from "effect/Layer";
import type { Storage } from "../../services/ports/storage.js";
import { type ConfigOptions, resolveStateDir } from "../config/environment.js";
import { memoryStorage } from "./memory.js";
import { sqliteStorage } from "./sqlite/layer.js";
import type { SqliteLibrary } from "./sqlite/library.js";

export interface StorageOptions extends ConfigOptions {
  /**
   * Where sessions, jobs and plugins' state are kept: by default in a file in the state folder, or until the host closes,
   * or by an adapter of your own.
   */
  readonly storage?: "sqlite" | "memory" | Layer.Layer<Storage, unknown>;
}

export const STORE_FILE = "chela.sqlite";

export const storageLayer = (options: StorageOptions, library?: SqliteLibrary): Layer.Layer<Storage> => {
  const { storage } = options;
  if (typeof storage === "object") return Layer.orDie(storage);
  return storage === "memory" ? memoryStorage() : sqliteStorage(join(resolveStateDir(options), STORE_FILE), library);
};
