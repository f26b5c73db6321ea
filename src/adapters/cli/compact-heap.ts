import * as Effect from "effect/Effect";

/** By then the start-up is over, and a client's first calls are not held up. */
const DELAY_MS = 3_000;

/**
 * A start makes V8 grow its heap by some 20 MB, which it keeps while a gateway sits idle. One full collection, of about
 * 20 ms, gives that back. Only the CLI does this, since it owns its process.
 */
export const compactHeapSoon: Effect.Effect<void> = Effect.tryPromise(async () => {
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage");
  session.disconnect();
}).pipe(Effect.delay(DELAY_MS), Effect.ignore);
