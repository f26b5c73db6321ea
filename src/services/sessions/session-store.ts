import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AgentMessage } from "../../domain/contract/values.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Claim, Query, StorageError, Write } from "../../domain/storage/records.js";

/** One commit. An `entry` with another `sessionId`, or none, drops the old transcript. */
export interface SessionChange {
  readonly entry: SessionEntry | undefined;
  /** The store gives them their positions, and keeps `messageCount`. */
  readonly append?: ReadonlyArray<AgentMessage>;
  /** For the history alone, after `append`: no model or hook sees them. The store keeps `asideCount`. */
  readonly asides?: ReadonlyArray<AgentMessage>;
  /** They must have no `ifRevision`. */
  readonly also?: ReadonlyArray<Write>;
}

export interface TranscriptUpdate {
  readonly entry: SessionEntry;
  readonly message: AgentMessage;
  readonly position: number;
}

/** A session that is new has no `before`, and one that is deleted no `after`. */
export interface EntryUpdate {
  readonly before: SessionEntry | undefined;
  readonly after: SessionEntry | undefined;
}

/** Sessions' entries and transcripts. It fires no hook, and does not keep turns apart: `Sessions` does. */
export class SessionStore extends Context.Tag("chela/SessionStore")<
  SessionStore,
  {
    readonly get: (sessionKey: string) => Effect.Effect<SessionEntry | undefined, StorageError>;
    /** The most recently updated first. An entry's rank is its `updatedAt`. */
    readonly list: (query?: Query) => Effect.Effect<ReadonlyArray<SessionEntry>, StorageError>;
    readonly count: Effect.Effect<number, StorageError>;
    /** Oldest first, from the position `from` up to the entry's `messageCount`. */
    readonly messages: (entry: SessionEntry, from?: number) => Effect.Effect<ReadonlyArray<AgentMessage>, StorageError>;
    /** The transcript with the asides in their places, from the place `from` up to but without `end`. */
    readonly history: (
      entry: SessionEntry,
      from: number,
      end: number,
    ) => Effect.Effect<ReadonlyArray<AgentMessage>, StorageError>;
    /** `change` is called again if another writer came between. It gives nothing to leave all as it is. */
    readonly update: (
      sessionKey: string,
      change: (entry: SessionEntry | undefined) => SessionChange | undefined,
      under?: Claim,
    ) => Effect.Effect<SessionEntry | undefined, StorageError>;
    /** Hears each message that this host has stored. It gives the way to stop. */
    readonly onAppend: (listener: (update: TranscriptUpdate) => void) => () => void;
    /** The same, for each change of an entry that this host has made. */
    readonly onChange: (listener: (update: EntryUpdate) => void) => () => void;
    /** As `onAppend`, for one session, whichever replica stores the message. It is for showing: some may be missed. */
    readonly followMessages: (sessionKey: string, listener: (update: TranscriptUpdate) => void) => () => void;
    /** As `onChange`, in the same way. */
    readonly followEntries: (listener: (update: EntryUpdate) => void) => () => void;
  }
>() {}
