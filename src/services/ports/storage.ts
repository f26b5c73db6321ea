import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { StoreLink } from "../../domain/storage/link.js";
import type { Claim, Query, StorageError, Stored, Write } from "../../domain/storage/records.js";
import type { ServerSettings } from "../../domain/storage/settings.js";

export interface Store {
  /** Whether `get`, `list`, `count` and `commit` end without waiting, so that plugins' synchronous calls can be served. */
  readonly isSynchronous: boolean;
  readonly get: (space: string, key: string) => Effect.Effect<Stored | undefined, StorageError>;
  /** Its cost follows the records that it gives and skips, and not the size of the space. */
  readonly list: (space: string, query?: Query) => Effect.Effect<ReadonlyArray<Stored>, StorageError>;
  readonly count: (space: string) => Effect.Effect<number, StorageError>;
  /**
   * All of the writes, in order, or none. It gives false if an `ifRevision` does not hold before the first of them, and
   * fails if `under` has been lost. Once it has given true, the writes outlive a crash.
   */
  readonly commit: (writes: ReadonlyArray<Write>, under?: Claim) => Effect.Effect<boolean, StorageError>;
  /** Nothing while anyone holds `name`, this host included. A claim ends with the scope, or with its process. */
  readonly claim: (name: string) => Effect.Effect<Claim | undefined, StorageError, Scope.Scope>;
  /** @internal An application's own adapter has none. */
  readonly kind?: "memory" | "sqlite" | "postgres";
  /** @internal Only a store on a server has one. */
  readonly link?: StoreLink;
  /** @internal On a store that waits: runs `call`, during which reads and commits block the thread instead. */
  readonly blocking?: <A>(call: () => A) => A;
  /**
   * @internal Only the default store has it: it makes the store that the config names in its place. `onTrouble` hears
   * why the server cannot be used, at each try, and then nothing once it can.
   */
  readonly onServer?: (
    settings: ServerSettings,
    onTrouble?: (trouble: StorageError | undefined) => void,
  ) => Effect.Effect<Store, StorageError, Scope.Scope>;
}

/**
 * Port: where a host keeps what must outlive it. Several hosts, in any processes, may share one store, so every change
 * is one conditional commit. It knows the meaning of no space. Values are copied both ways, and time is `Clock`'s.
 */
export class Storage extends Context.Tag("chela/Storage")<Storage, Store>() {}
