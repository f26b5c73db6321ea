import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import type { HostUnavailable } from "../../domain/errors.js";
import type { ModelError } from "../../domain/models/model.js";
import type { StorageError, Write } from "../../domain/storage/records.js";
import type { Accepted, RunFilter, TurnError, TurnRequest, TurnResult } from "../../domain/turns/turn.js";
import type { RunError } from "./runs.js";

export type TurnRefusal = TurnError | HostUnavailable | StorageError;

export interface Compacted {
  /** How many messages the summary has taken in. With 0, there was too little to compact. */
  readonly compactedCount: number;
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  /** What listeners to `session:compact:*` want the user to be told. */
  readonly notices: ReadonlyArray<string>;
}

/**
 * The host's own agent loop: one turn at a time in a session, and sessions in parallel. A turn that has been accepted
 * ends in a result, whatever goes wrong, and tells its way on `AgentEvents`, up to `end` or `error`. It takes
 * every message for the model's: commands are `Chat`'s.
 */
export class Turns extends Context.Tag("chela/Turns")<
  Turns,
  {
    /** For a caller that waits. Interrupting it aborts the turn. */
    readonly run: (request: TurnRequest) => Effect.Effect<TurnResult, TurnRefusal>;
    /**
     * Stores the request, and gives its id while the turn goes on. A `runId` that was accepted in the last day is not run
     * again, and `isRepeat` says so. What `also` gives is committed with a new request.
     */
    readonly submit: (
      request: TurnRequest,
      also?: (accepted: Accepted) => ReadonlyArray<Write>,
    ) => Effect.Effect<Accepted & { readonly isRepeat: boolean }, TurnRefusal>;
    /** The result of a turn that is under way or was submitted in the last day. Nothing for any other id. */
    readonly wait: (runId: string) => Effect.Effect<TurnResult | undefined, StorageError>;
    /** As `wait`, but only what is in the store now. @internal */
    readonly stored: (runId: string) => Effect.Effect<TurnResult | undefined, StorageError>;
    /** Aborts this host's turns that match, waiting ones too, and gives their ids once they have ended. */
    readonly abort: (which: RunFilter) => Effect.Effect<ReadonlyArray<string>>;
    /** This host's turns that are under way or waiting. */
    readonly active: () => ReadonlyArray<Accepted>;
    /** Has the older messages summarised now, once the session is free. */
    readonly compact: (session: Session, instructions?: string) => Effect.Effect<Compacted, ModelError | RunError>;
    /**
     * Takes up what a host that died had accepted: a turn that had not begun is run, and one that had is ended. Among
     * replicas, it goes on doing so.
     */
    readonly recover: Effect.Effect<void>;
    /** Hears each turn's result, right after its last event. It must not throw. It gives the way to stop. */
    readonly onResult: (listener: (result: TurnResult) => void) => () => void;
  }
>() {}
