import type * as Layer from "effect/Layer";
import type { Storage } from "../../services/storage.js";
import type { ConfigOptions } from "../config/environment.js";
import { memoryStorage } from "./memory.js";

export type StorageOptions = ConfigOptions;

export const storageLayer = (_options: StorageOptions): Layer.Layer<Storage> => memoryStorage();
