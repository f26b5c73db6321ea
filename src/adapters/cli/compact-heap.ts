import * as Effect from "effect/Effect";
import * as FiberHandle from "effect/FiberHandle";
import type * as Scope from "effect/Scope";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";

/** By then the loading is over, and a client's first calls are not held up. */
const DELAY_MS = 3_000;

const compactSoon = Effect.tryPromise(async () => {
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage");
  session.disconnect();
}).pipe(Effect.delay(DELAY_MS), Effect.ignore, Effect.interruptible);

/**
 * Loading plugins makes V8 grow its heap by tens of megabytes, which it keeps while a gateway sits idle. One full
 * collection after the start, and after each run of reloads, gives that back. Only the CLI does this, since it owns its
 * process.
 */
export const keepHeapCompact: Effect.Effect<void, never, GatewayEvents | Scope.Scope> = Effect.gen(function* () {
  const events = yield* GatewayEvents;
  const restartTimer = yield* FiberHandle.makeRuntime<never>();
  const send = (): void => void restartTimer(compactSoon);
  const unsubscribe = events.subscribe({
    connId: "",
    scopes: ["operator.read"],
    caps: [],
    only: "plugins.changed",
    send,
  });
  yield* Effect.addFinalizer(() => Effect.sync(unsubscribe));
  restartTimer(compactSoon);
});
