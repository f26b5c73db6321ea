import type { IngressOperations, IngressQueueOptions } from "./ingress-queue.js";
import type { Open, Untyped } from "./values.js";

export interface StateEntry<T> {
  key: string;
  value: T;
  createdAt: number;
  expiresAt?: number;
}

export interface StateObservation<T> {
  value: T | undefined;
  /** Opaque, and good only for the store and key that it came from. */
  comparison: string;
}

export type StateIntent<T> =
  | { operation: "update"; action: "set"; value: T; ttlMs?: number }
  | { operation: "update" | "delete"; action: "keep" }
  | { operation: "delete"; action: "delete" };

export type StateComparison<T> =
  { status: "applied" | "unchanged" } | { status: "conflict"; current: StateObservation<T> };

interface Lifetime {
  ttlMs?: number;
}

interface Authority {
  /** Called just before the write. What it throws stops the write. */
  assertCurrent?: () => void;
}

type Promised<Store> = {
  [Name in keyof Store]: Store[Name] extends (...args: infer Args) => infer A ? (...args: Args) => Promise<A> : never;
};

export interface SyncKeyedStore<T> {
  register(key: string, value: T, options?: Lifetime & Authority): void;
  registerIfAbsent(key: string, value: T, options?: Lifetime): boolean;
  /** `undefined` leaves the entry alone. If another host writes in between, `change` is called again. */
  update(key: string, change: (current: T | undefined) => T | undefined, options?: Lifetime): boolean;
  deleteIf(key: string, test: (current: T) => boolean): boolean;
  lookup(key: string): T | undefined;
  lookupMany(keys: readonly string[]): ({ ok: true; value: T | undefined } | { ok: false; error: Error })[];
  consume(key: string): T | undefined;
  delete(key: string, options?: Authority): boolean;
  /** The oldest first. */
  entries(): StateEntry<T>[];
  count(): number;
  clear(): void;
}

export interface KeyedOperations<T> extends SyncKeyedStore<T> {
  deleteIfEqual(key: string, expected: string | number | boolean | null): boolean;
  observe(key: string): StateObservation<T>;
  compareAndApply(key: string, comparison: string, intent: StateIntent<T>): StateComparison<T>;
  entriesInKeyRange(range: {
    keyStartInclusive: string;
    keyEndExclusive: string;
    limit: number;
    order?: "asc" | "desc";
  }): StateEntry<T>[];
  /** From a bounded namespace of the same plugin into this store, which must be retained. */
  moveEntriesFrom(source: { namespace: string; entries: { sourceKey: string; targetKey: string }[] }): number;
}

export type KeyedStore<T> = Promised<KeyedOperations<T>> & {
  /** The same store, with `assertCurrent` called before each write and after each read. */
  withCurrent(authority: Required<Authority>): Promised<Omit<KeyedOperations<T>, "update" | "deleteIf">>;
};

export interface BoundedStoreOptions {
  namespace: string;
  maxEntries: number;
  overflowPolicy?: "evict-oldest" | "reject-new";
  defaultTtlMs?: number;
}

export type KeyedStoreOptions =
  (BoundedStoreOptions & { retention?: "bounded" }) | { namespace: string; retention: "retained" };

export interface BlobStoreOptions extends BoundedStoreOptions {
  maxBytesPerEntry: number;
  maxBytesPerNamespace: number;
}

export interface BlobInfo<Metadata> {
  key: string;
  metadata: Metadata;
  sizeBytes: number;
  createdAt: number;
  expiresAt?: number;
}

export interface BlobOperations<Metadata> {
  register(key: string, bytes: Uint8Array, metadata: Metadata, options?: Lifetime): void;
  /** An expired blob keeps its key until it is deleted. */
  registerIfAbsent(key: string, bytes: Uint8Array, metadata: Metadata, options?: Lifetime): boolean;
  lookup(key: string): (BlobInfo<Metadata> & { bytes: Uint8Array }) | undefined;
  entries(): BlobInfo<Metadata>[];
  delete(key: string): boolean;
  deleteExpiredKey(key: string): BlobInfo<Metadata> | undefined;
  deleteExpired(): BlobInfo<Metadata>[];
  clear(): void;
}

export interface LeaseOptions {
  namespace: string;
  key: string;
  database: { scope: "shared" } | { scope: "agent"; agentId: string };
  leaseMs: number;
  waitMs: number;
  signal?: AbortSignal;
}

export interface Lease {
  signal: AbortSignal;
  assertOwned(): void;
}

/** One account's inbound events, kept until they have been dealt with. */
export type ChannelIngressQueue<Payload = unknown, Metadata = unknown, Done = unknown> = Promised<
  IngressOperations<Payload, Metadata, Done>
>;

/** `api.runtime.state`. Each plugin sees only its own stores and leases. */
export interface StateRuntime {
  resolveStateDir(env?: Record<string, string | undefined>): string;
  openKeyedStore<T>(options: KeyedStoreOptions): KeyedStore<T>;
  openSyncKeyedStore<T>(options: BoundedStoreOptions): SyncKeyedStore<T>;
  openBlobStore<Metadata>(options: BlobStoreOptions): Promised<BlobOperations<Metadata>>;
  openChannelIngressQueue<Payload, Metadata = unknown, Done = unknown>(
    options?: IngressQueueOptions,
  ): ChannelIngressQueue<Payload, Metadata, Done>;
  /** `createChannelIngressDrain` of the SDK, over `options.queue` or else the account's queue. */
  openChannelIngressDrain(options: Open<IngressQueueOptions & { queue?: ChannelIngressQueue<Untyped> }>): Open;
  withLease<T>(options: LeaseOptions, run: (lease: Lease) => Promise<T>): Promise<T>;
}
