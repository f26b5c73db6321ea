import { join } from "node:path";
import type * as Layer from "effect/Layer";
import type { Storage } from "../../services/ports/storage.js";
import { type ConfigOptions, resolveStateDir } from "../config/environment.js";
import { memoryStorage } from "./memory.js";
import { sqliteStorage } from "./sqlite/layer.js";

export interface StorageOptions extends ConfigOptions {
  /** Where sessions, jobs and plugins' state are kept: by default in a file in the state folder, or else until the host closes. */
  readonly storage?: "sqlite" | "memory";
}

export const STORE_FILE = "chela.sqlite";

export const storageLayer = (options: StorageOptions): Layer.Layer<Storage> =>
  options.storage === "memory" ? memoryStorage() : sqliteStorage(join(resolveStateDir(options), STORE_FILE));
