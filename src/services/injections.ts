import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Open } from "../domain/contract/values.js";
import type { Owner } from "../domain/plugins/owner.js";
import type { SessionEntry } from "../domain/sessions/entry.js";
import type { StorageError, Write } from "../domain/storage/records.js";

export interface Pending {
  /** Oldest first, as `agent_turn_prepare` shows them. */
  readonly injections: ReadonlyArray<Open<{ text: string; placement: "prepend_context" | "append_context" }>>;
  /** To be committed with the run's first model reply. Until then the injections stay, for the next run. */
  readonly consume: ReadonlyArray<Write>;
}

/** Text that plugins have left for a session's next turn. */
export class Injections extends Context.Tag("chela/Injections")<
  Injections,
  {
    /** For the holder of the session. Those of plugins that are not among `live`, or lack the grant, are only consumed. */
    readonly pending: (entry: SessionEntry, live: ReadonlyArray<Owner>) => Effect.Effect<Pending, StorageError>;
  }
>() {}
