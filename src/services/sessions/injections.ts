import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ActionApi } from "../../domain/contract/sessions.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Injection } from "../../domain/sessions/injection.js";
import type { StorageError, Write } from "../../domain/storage/records.js";

interface Pending {
  /** Oldest first. */
  readonly injections: ReadonlyArray<Injection>;
  /** To be committed as the run completes. Until then the injections stay, for the next run. */
  readonly consume: ReadonlyArray<Write>;
}

export interface Enqueued {
  readonly enqueued: boolean;
  /** Empty if it was refused. A repeat gives the id of the one that is waiting. */
  readonly id: string;
  readonly refusal?: Problem;
}

/** Text that plugins have left for a session's next turn. */
export class Injections extends Context.Tag("chela/Injections")<
  Injections,
  {
    /** `request` must have passed `injectionShape`, and hold the session's stored key. */
    readonly enqueue: (
      owner: Pick<Owner, "id" | "name">,
      request: Parameters<ActionApi["enqueueNextTurnInjection"]>[0],
    ) => Effect.Effect<Enqueued, StorageError>;
    /** For the holder of the session. Those of plugins that are not enabled, or lack the grant, are only consumed. */
    readonly pending: (entry: SessionEntry) => Effect.Effect<Pending, StorageError>;
  }
>() {}
