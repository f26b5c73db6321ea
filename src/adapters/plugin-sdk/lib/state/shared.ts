import { findHost } from "../host.js";

/** Serves code that runs outside any host, such as a plugin's unit test. No host ever reads it. */
const hostless = new Map<unknown, unknown>();

/** The caller's host's stores. Ask on each use: natively imported code serves several hosts. */
export const currentStores = (): Map<unknown, unknown> => findHost()?.stores ?? hostless;

/** One value for each key and host, where OpenClaw has one for the process. */
export const resolveGlobalSingleton = <T>(key: symbol, create: () => T): T => {
  const stores = currentStores();
  if (!stores.has(key)) stores.set(key, create());
  return stores.get(key) as T;
};

export const resolveGlobalMap = <Key, Value>(key: symbol): Map<Key, Value> =>
  resolveGlobalSingleton(key, () => new Map<Key, Value>());
