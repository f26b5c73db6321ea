import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import type { HostUnavailable } from "../../domain/errors.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { StorageError } from "../../domain/storage/records.js";

interface Renewed {
  readonly entry: SessionEntry;
  /** Absent if the key had no session. */
  readonly previous: SessionEntry | undefined;
}

/**
 * Ends sessions. `reset` and `delete` abort this host's turns in the session, wait for it, erase its transcript,
 * extension state and injections, and then wait for plugins' clean-ups. They fire the typed hooks, and no `command:*`
 * event. Do not call them while holding the session.
 */
export class SessionEnds extends Context.Tag("chela/SessionEnds")<
  SessionEnds,
  {
    /** Gives the key a new `sessionId`. Its label, and its choice of model and thinking level, stay. */
    readonly reset: (
      session: Session,
      reason: "new" | "reset",
    ) => Effect.Effect<Renewed, HostUnavailable | StorageError>;
    /** Gives the entry that there was. */
    readonly delete: (sessionKey: string) => Effect.Effect<SessionEntry | undefined, HostUnavailable | StorageError>;
    /** Deletes the sessions that are past their retention, but none that is in use. @internal */
    readonly prune: Effect.Effect<void, StorageError>;
    /** Fires `session_end` once for each session that this host has used, and waits 2 s in all. It changes nothing. */
    readonly takeLeave: (reason: "shutdown" | "restart") => Effect.Effect<void>;
  }
>() {}
