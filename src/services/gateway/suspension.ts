import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { SuspensionConflict } from "../../domain/errors.js";
import type { Prepared, SuspendRequest, SuspensionPhase, SuspensionStatus } from "../../domain/gateway/suspension.js";

/**
 * A lease under which the host admits no new work, so that its process can be frozen. It interrupts nothing, and ends
 * by itself unless it is renewed. Call it outside `Activity.admit`, or it would wait for its own caller.
 */
export class Suspension extends Context.Tag("chela/Suspension")<
  Suspension,
  {
    readonly phase: () => SuspensionPhase;
    /** The same request again renews its lease. */
    readonly prepare: (request: SuspendRequest) => Effect.Effect<Prepared, SuspensionConflict>;
    readonly status: (suspensionId: string) => Effect.Effect<SuspensionStatus, SuspensionConflict>;
    /** Tells whether there was a lease to end. */
    readonly resume: (suspensionId: string) => Effect.Effect<boolean, SuspensionConflict>;
  }
>() {}
