import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Session } from "../../domain/config/agents.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Claim, StorageError } from "../../domain/storage/records.js";

/** Keeps a session's turns apart, across hosts too, and begins sessions. */
export class Sessions extends Context.Tag("chela/Sessions")<
  Sessions,
  {
    /**
     * Waits its turn, first come first served, and holds the session until the scope closes. Write under the claim. `gate`
     * is run at the head of this host's queue, and sends the caller to the back of it by giving false.
     */
    readonly hold: (
      sessionKey: string,
      gate?: Effect.Effect<boolean, StorageError>,
    ) => Effect.Effect<Claim, StorageError, Scope.Scope>;
    /** Whether another replica holds the session just now. @internal */
    readonly isHeldElsewhere: (sessionKey: string) => Effect.Effect<boolean, StorageError>;
    /** The session's entry. If there is none, it makes one with `initial`, and fires `session_start`. */
    readonly ensure: (
      session: Session,
      initial?: Partial<SessionEntry>,
      under?: Claim,
    ) => Effect.Effect<SessionEntry, StorageError>;
  }
>() {}
