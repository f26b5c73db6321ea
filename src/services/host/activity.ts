import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { HostUnavailable } from "../../domain/errors.js";
import type { Census } from "../../domain/gateway/suspension.js";
import type { GenerationId } from "../../domain/plugins/owner.js";

/** A wait on plugin code. Stop it when the wait ends, however it ends. */
export interface Watch {
  /** Starts the wait, or starts it again for the next promise. Without a time limit, only closing ends it. */
  start(timeoutMs: number | undefined): void;
  stop(): void;
}

/** A run of handlers that is waiting for one of them. */
export interface HookRun {
  /** Its end, if it has yet to finish with a handler of this generation's. */
  endFor(generation: GenerationId): Promise<void> | undefined;
}

/**
 * Drains wait for a `request`, for `detached` work, and for a `part` of a request that is counted already. They do not
 * wait for a `socket`, and only cut it.
 */
export type HoldKind = "request" | "detached" | "part" | "socket";

/**
 * Admission, and the work under way. A drain waits for that work until `gateway.drainTimeoutMs` has passed, and then
 * cuts what is left. It does not decide when to drain.
 */
export class Activity extends Context.Tag("chela/Activity")<
  Activity,
  {
    /** Why new work is refused just now, if it is. */
    readonly refusal: () => HostUnavailable | undefined;
    readonly isClosing: () => boolean;
    /** Counts `work` as one request, or refuses it. Inside admitted work it does neither. */
    readonly admit: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E | HostUnavailable, R>;
    /** As `admit`, for work that a hold of plain code has admitted already. It is refused only once a drain has ended. */
    readonly admitHeld: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E | HostUnavailable, R>;
    /** For admitted work that needs one generation of a plugin. If a drain cuts it, it is interrupted and fails. */
    readonly using: <A, E, R>(
      generation: GenerationId,
      work: Effect.Effect<A, E, R>,
    ) => Effect.Effect<A, E | HostUnavailable, R>;
    /**
     * Both at once for plain code, which asks `refusal` first. It gives the way to release the hold, which may be
     * called again. `cut` is called at most once, and the hold is released by then.
     */
    readonly hold: (kind: HoldKind, generation: GenerationId, cut: (why: HostUnavailable) => void) => () => void;
    /** Whether admitted work is under way in this generation. */
    readonly isBusy: (generation: GenerationId) => boolean;
    /** For what admitted work sets off and does not wait for. It starts at once, and drains wait for it too. */
    readonly background: (work: Effect.Effect<unknown, unknown>) => void;
    /** Ends when no work is under way. */
    readonly idle: Effect.Effect<void>;
    readonly census: () => Census;
    readonly setSuspended: (suspended: boolean) => void;
    /** Calls `listener` once, when the host or this generation begins to drain, or now if it has. It gives the way to undo that. */
    readonly onDrain: (generation: GenerationId, listener: () => void) => () => void;
    /** Drains one generation. */
    readonly retire: (generation: GenerationId) => Effect.Effect<void>;
    /** Waits, for the time of a drain, for the runs of handlers that have begun and still need this generation. */
    readonly finishHooks: (generation: GenerationId) => Effect.Effect<void>;
    /** Refuses new work for good, and starts the time that all drains share. Closing does it in any case. */
    readonly beginClosing: Effect.Effect<void>;
    /** Begins closing, and drains the whole host. */
    readonly settle: Effect.Effect<void>;
    /** For finalizers: waits for `idle`, for what is left of that time, even in a fiber that has been interrupted. */
    readonly drain: (idle: Effect.Effect<void>) => Effect.Effect<void>;
    /** `expire` is called at most once for each `start`, on Effect's `Clock`. */
    readonly watch: (expire: (why: "timeout" | "closed") => void, run?: HookRun) => Watch;
  }
>() {}
