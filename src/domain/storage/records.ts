import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** All that a host stores is records: a JSON value under a key, in a named space. Keys compare by their UTF-8 bytes. */

export interface Stored<Value = unknown> {
  readonly key: string;
  readonly value: Value;
  /** It differs after each write of the key, even one that follows a delete. */
  readonly revision: number;
  /** A second order, such as a time. It is a safe integer, and 0 unless the write gave one. */
  readonly rank: number;
  /** From this time on the record is absent, for every purpose. */
  readonly expiresAtMs?: number;
}

interface Address {
  readonly space: string;
  readonly key: string;
  /** The commit takes effect only if the record has this revision or, with `null`, is absent. */
  readonly ifRevision?: number | null;
}

interface Put extends Address {
  readonly op: "put";
  readonly value: unknown;
  readonly rank?: number;
  readonly expiresAtMs?: number;
  /** It holds a credential. A store in files first closes them, and their folder, to other users. */
  readonly isSecret?: boolean;
}

export type Write = Put | ({ readonly op: "delete" } & Address) | { readonly op: "clear"; readonly space: string };

export interface Query {
  /** By default the key. Records of one rank are in the order of their keys. */
  readonly orderBy?: "key" | "rank";
  readonly descending?: boolean;
  readonly keyPrefix?: string;
  /** The keys from this one, and up to but without that one. */
  readonly fromKey?: string;
  readonly beforeKey?: string;
  /** Both bounds are inclusive. */
  readonly minRank?: number;
  readonly maxRank?: number;
  readonly offset?: number;
  readonly limit?: number;
}

/** The sole right to something, among all the hosts that share a store. */
export interface Claim {
  readonly name: string;
  readonly token: string;
}

/** The store cannot be opened, read or written. What was asked for did not happen. */
export class StorageError extends Data.TaggedError("StorageError")<Problem> {}
