import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { HostClosed } from "../domain/errors.js";

/** A wait on plugin code. Stop it when the wait ends, however it ends. */
export interface Watch {
  /** Starts the wait, or starts it again for the next promise. Without a time limit, only closing ends it. */
  start(timeoutMs: number | undefined): void;
  stop(): void;
}

/** The work under way in a host. Closing waits a short while for it, and then ends every wait that is left. */
export class Activity extends Context.Tag("chela/Activity")<
  Activity,
  {
    /** Refuses once the host has begun to close. */
    readonly admit: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E | HostClosed>;
    /** For what admitted work sets off and does not wait for. It starts at once, and closing waits for it too. */
    readonly background: (work: Effect.Effect<unknown, unknown>) => void;
    /** Refuses new work from now on, and starts the time that all drains share. Closing does it in any case. */
    readonly beginClosing: Effect.Effect<void>;
    /** For finalizers: waits for `idle`, for what is left of that time, even in a fiber that has been interrupted. */
    readonly drain: (idle: Effect.Effect<void>) => Effect.Effect<void>;
    /** `expire` is called at most once for each `start`, on Effect's `Clock`. */
    readonly watch: (expire: (why: "timeout" | "closed") => void) => Watch;
  }
>() {}
