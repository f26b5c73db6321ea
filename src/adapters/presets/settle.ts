import * as Cause from "effect/Cause";
import type * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Runtime from "effect/Runtime";
import * as RuntimeFlags from "effect/RuntimeFlags";

/** Effect's own counts of fibers cost a little for each, and no caller with promises can read them. */
const run = Runtime.runPromiseExit(Runtime.disableRuntimeFlag(Runtime.defaultRuntime, RuntimeFlags.RuntimeMetrics));

/** Runs an Effect as a promise that rejects with the error itself, not with Effect's wrapper around it. */
export const settle = async <A, E>(effect: Effect.Effect<A, E>, signal?: AbortSignal): Promise<A> => {
  signal?.throwIfAborted();
  const exit = await run(effect, { signal });
  if (Exit.isSuccess(exit)) return exit.value;
  throw signal?.aborted && Cause.isInterruptedOnly(exit.cause) ? signal.reason : Cause.squash(exit.cause);
};

/** `settle`, or one like it that runs on another clock. */
export type Settle = typeof settle;
