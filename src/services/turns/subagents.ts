import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ModelRef } from "../../domain/models/choice.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { RunOrigin } from "../../domain/plugins/owner.js";
import type { Accepted, TurnRequest, TurnResult } from "../../domain/turns/turn.js";

/** The plugin that asks for a run, and the run in which its code was called, if any. */
export interface Parent {
  readonly plugin: Pick<CatalogEntry, "id" | "entry" | "entryPath">;
  readonly origin: RunOrigin | undefined;
}

/** The turns that plugins start, held to bounds of depth and number. */
export class Subagents extends Context.Tag("chela/Subagents")<
  Subagents,
  {
    /** Submits a turn, with the `subagent_*` hooks and a task record. With `deliver`, the session that asked is told its end. */
    readonly spawn: (
      parent: Parent,
      request: TurnRequest,
      deliver: boolean,
    ) => Effect.Effect<Accepted & { readonly model: ModelRef }, Problem>;
    /** Runs a turn and waits. It fails, and does not wait for good, if a run above it holds the session. */
    readonly embed: (parent: Parent, request: TurnRequest) => Effect.Effect<TurnResult, Problem>;
    /** After `Turns.recover`: tells the ends of the subagents that a host which died had begun. */
    readonly recover: Effect.Effect<void>;
    /** Deletes a session that one of the plugin's own runs began. */
    readonly remove: (pluginId: string, sessionKey: string) => Effect.Effect<void, Problem>;
  }
>() {}
