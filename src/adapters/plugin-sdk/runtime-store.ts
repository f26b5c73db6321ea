import { findHost } from "./lib/host.js";
import { currentStores, resolveGlobalMap } from "./lib/state/shared.js";

export type { PluginRuntime } from "../../domain/contract/runtime.js";

/** Stores with the same `pluginId`, or the same `key`, are one slot. */
type Options = { errorMessage: string } & ({ pluginId: string } | { key: string });

interface PluginRuntimeStore<T> {
  setRuntime: (next: T) => void;
  clearRuntime: () => void;
  tryGetRuntime: () => T | null;
  /** Throws the store's error message until a runtime is set. */
  getRuntime: () => T;
}

type Slot<T> = { read(): T | undefined; write(value: T | undefined): void };

interface Named<T> {
  readonly value: T | undefined;
  /** The plugin that wrote last. */
  readonly writer: string | undefined;
  /** Each generation of it reads what it wrote itself, since the last to write may be one that never came to serve. */
  readonly byGeneration: WeakMap<object, T | undefined>;
}

const NAMED_SLOTS = Symbol.for("chela.sdk.runtime-stores");

const namedSlot = <T>(options: Options): Slot<T> => {
  if ("pluginId" in options && options.pluginId.trim() === "") {
    throw new TypeError("createPluginRuntimeStore was given a blank pluginId. Pass the id from the manifest.");
  }
  const key = "pluginId" in options ? `plugin-runtime:${options.pluginId.trim()}` : options.key;
  const slots = (): Map<string, Named<T>> => resolveGlobalMap(NAMED_SLOTS);
  return {
    read: () => {
      const [slot, host] = [slots().get(key), findHost()];
      return host && slot?.byGeneration.has(host) ? slot.byGeneration.get(host) : slot?.value;
    },
    write: (value) => {
      const [slot, host] = [slots().get(key), findHost()];
      const byGeneration = slot && slot.writer === host?.pluginId ? slot.byGeneration : new WeakMap();
      if (host) byGeneration.set(host, value);
      slots().set(key, { value, writer: host?.pluginId, byGeneration });
    },
  };
};

/** Held weakly, so that it keeps neither a closed host nor a reloaded plugin alive. */
const privateSlot = <T>(): Slot<T> => {
  const byHost = new WeakMap<object, T | undefined>();
  return { read: () => byHost.get(currentStores()), write: (value) => byHost.set(currentStores(), value) };
};

/**
 * Keeps `api.runtime` for a plugin's other modules. Each host sees only the value that was set under it. Given just an
 * error message, the slot is private to this store.
 */
export const createPluginRuntimeStore = <T>(options: string | Options): PluginRuntimeStore<T> => {
  const slot = typeof options === "string" ? privateSlot<T>() : namedSlot<T>(options);
  const tryGetRuntime = (): T | null => slot.read() ?? null;
  return {
    setRuntime: (next) => void slot.write(next),
    clearRuntime: () => void slot.write(undefined),
    tryGetRuntime,
    getRuntime: () => {
      const runtime = tryGetRuntime();
      if (runtime === null) throw new Error(typeof options === "string" ? options : options.errorMessage);
      return runtime;
    },
  };
};
