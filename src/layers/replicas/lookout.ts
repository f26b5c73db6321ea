import type * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { Replicas } from "../../services/host/replicas.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";

/** Replicas tell each other of changes, so their poll is only a net: every 10 s. */
export const NET_LULLS = 5;

/** How long it is until the next look, unless a nudge comes first. */
export type Wait = Effect.Effect<unknown>;

export interface Watch {
  readonly look: Effect.Effect<Wait, Problem>;
  readonly afterFault: (cause: Cause.Cause<Problem>) => Wait;
  /** Comes before the first look. By default there is none. */
  readonly firstWait?: Wait;
  /** Comes before each look, and no nudge cuts it short. */
  readonly pause?: Wait;
}

/** The loop that looks in the store for work that is due. A replica that leaves, or a store that is back, nudges it. */
interface Lookout {
  /** Asks for a look now. During a look, it asks for one more. */
  readonly nudge: () => void;
  /** Only an interruption ends it, and neither a failure nor a defect. It does not look while the store is away. */
  readonly keep: (watch: Watch) => Effect.Effect<never>;
}

export const makeLookout: Effect.Effect<Lookout, never, Replicas | Timekeeper> = Effect.gen(function* () {
  const replicas = yield* Replicas;
  const { lull } = yield* Timekeeper;
  const nudged = Effect.unsafeMakeLatch();
  const nudge = (): void => nudged.unsafeOpen();
  replicas.watch(({ type }) => (type === "left" || type === "back") && nudge());

  const keep: Lookout["keep"] = Effect.fnUntraced(function* ({ look, afterFault, firstWait, pause }: Watch) {
    const attempt = Effect.catchAllCause(look, (cause) => Effect.succeed(afterFault(cause)));
    if (firstWait) yield* Effect.race(nudged.await, firstWait);
    for (;;) {
      if (pause) yield* pause;
      nudged.unsafeClose();
      yield* Effect.race(nudged.await, replicas.isUp() ? yield* attempt : lull);
    }
  }, Effect.interruptible);

  return { nudge, keep };
});
