/** What plugins may put in their state stores. Plugins test for these errors' codes, so they are OpenClaw's. */
import type { BoundedStoreOptions } from "../contract/state.js";
import { isRecord, isText, nestsDeeperThan } from "../data.js";

export const MIB = 1024 * 1024;
const MAX_VALUE_BYTES = MIB;
const MAX_KEY_BYTES = 512;
const MAX_DEPTH = 64;
const MAX_BATCH = 10_000;
const NAMESPACE = /^[a-z0-9][a-z0-9._-]{0,127}$/i;

const FAMILIES = {
  keyed: { name: "PluginStateStoreError", prefix: "PLUGIN_STATE" },
  blob: { name: "PluginBlobStoreError", prefix: "PLUGIN_BLOB" },
  lease: { name: "PluginStateLeaseError", prefix: "PLUGIN_STATE_LEASE" },
} as const;

export type Family = keyof typeof FAMILIES;

export const stateError = (family: Family, kind: string, message: string, more: object = {}): Error =>
  Object.assign(new Error(message), {
    name: FAMILIES[family].name,
    code: `${FAMILIES[family].prefix}_${kind}`,
    ...more,
  });

/** Thrown by the checks below. It reaches the plugin as the error of the store and operation that it was in. */
export class StateRefusal extends Error {
  constructor(
    message: string,
    readonly kind: "INVALID_INPUT" | "LIMIT_EXCEEDED" = "INVALID_INPUT",
  ) {
    super(message);
  }
}

export const overLimit = (message: string): StateRefusal => new StateRefusal(message, "LIMIT_EXCEEDED");

const utf8 = new TextEncoder();

/** No namespace has a slash, so no two plugins share a space, whatever their ids. */
export const spaceOf = (kind: string, pluginId: string, namespace: string): string =>
  `plugin-${kind}/${pluginId}/${namespace}`;

export const checkNamespace = (given: unknown): string => {
  if (typeof given === "string" && NAMESPACE.test(given.trim())) return given.trim();
  throw new StateRefusal(
    'The namespace must be 1 to 128 letters, digits, ".", "_" or "-", and start with a letter or digit.',
  );
};

export const checkKey = (given: unknown): string => {
  if (isText(given) && given.isWellFormed() && utf8.encode(given.trim()).length <= MAX_KEY_BYTES) return given.trim();
  throw new StateRefusal(`The key must be text of 1 to ${MAX_KEY_BYTES} bytes.`);
};

export const checkWhole = (name: string, given: unknown, least = 1, most = Number.MAX_SAFE_INTEGER): number => {
  if (typeof given === "number" && Number.isInteger(given) && given >= least && given <= most) return given;
  throw new StateRefusal(`${name} must be a whole number from ${least} to ${most}.`);
};

export const checkBatch = <A>(name: string, given: ReadonlyArray<A>): ReadonlyArray<A> => {
  if (Array.isArray(given) && given.length <= MAX_BATCH) return Array.from(given);
  throw new StateRefusal(`${name} must be a list of at most ${MAX_BATCH}.`);
};

const isJson = (value: unknown): boolean => {
  if (Array.isArray(value)) return Array.from(value).every(isJson);
  if (!isRecord(value)) return value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
  const prototype: unknown = Object.getPrototypeOf(value);
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  return isPlain && Object.values(value).every((member) => member === undefined || isJson(member));
};

/** A copy of the value. One that would come back as something else, such as a `Date` or a `Map`, is refused. */
export const checkValue = (value: unknown): unknown => {
  if (nestsDeeperThan(value, MAX_DEPTH)) throw overLimit(`The value has a cycle, or nests deeper than ${MAX_DEPTH}.`);
  if (!isJson(value)) throw new StateRefusal("The value must be plain JSON data.");
  const json = JSON.stringify(value);
  if (utf8.encode(json).length > MAX_VALUE_BYTES) throw overLimit("The value is over 1 MiB as JSON.");
  return JSON.parse(json);
};

export interface Bounds {
  readonly namespace: string;
  readonly maxEntries: number;
  readonly evicts: boolean;
  readonly defaultTtlMs: number | undefined;
}

export const checkBounds = (options: Partial<BoundedStoreOptions> | undefined): Bounds => {
  const { namespace, maxEntries, overflowPolicy = "evict-oldest", defaultTtlMs } = options ?? {};
  if (!["evict-oldest", "reject-new"].includes(overflowPolicy)) {
    throw new StateRefusal('overflowPolicy must be "evict-oldest" or "reject-new".');
  }
  return {
    namespace: checkNamespace(namespace),
    maxEntries: checkWhole("maxEntries", maxEntries),
    evicts: overflowPolicy === "evict-oldest",
    defaultTtlMs: defaultTtlMs == null ? undefined : checkWhole("defaultTtlMs", defaultTtlMs),
  };
};

/** Nothing for a retained store, which has no bounds. */
export const checkRetention = (options: Record<string, unknown>): Bounds | undefined => {
  const { retention = "bounded", maxEntries, overflowPolicy, defaultTtlMs } = options;
  if (retention === "bounded") return checkBounds(options);
  if (retention !== "retained") throw new StateRefusal('retention must be "bounded" or "retained".');
  if ([maxEntries, overflowPolicy, defaultTtlMs].every((bound) => bound === undefined)) return undefined;
  throw new StateRefusal("A retained store takes no maxEntries, overflowPolicy or defaultTtlMs.");
};

export const expiryOf = (bounds: Bounds | undefined, given: number | undefined, now: number): number | undefined => {
  const ttlMs = given ?? bounds?.defaultTtlMs;
  if (ttlMs === undefined) return undefined;
  if (!bounds) throw new StateRefusal("A retained store takes no ttlMs.");
  return now + checkWhole("ttlMs", ttlMs);
};
