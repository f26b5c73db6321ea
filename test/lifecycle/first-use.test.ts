import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as FiberRef from "effect/FiberRef";
import { expect, it } from "vitest";
import { memo } from "../../src/layers/bridge/memo.js";
import { onFirstUse } from "../../src/layers/bridge/on-first-use.js";

const ways = {
  memo: (work) => Effect.succeed(memo(work)),
  onFirstUse: (work) =>
    onFirstUse(
      async () => {},
      () => work,
    ),
};

it.each(Object.keys(ways))("%s serves later callers, though the first was interrupted in the middle", (way) =>
  Effect.runPromise(
    Effect.gen(function* () {
      const [begun, mayEnd] = [yield* Effect.makeLatch(), yield* Effect.makeLatch()];
      let runs = 0;
      const work = Effect.map(Effect.zipRight(begun.open, mayEnd.await), () => ++runs);
      const shared = yield* ways[way](work);

      const first = yield* Effect.fork(shared);
      yield* begun.await;
      yield* Fiber.interruptFork(first);
      yield* Effect.yieldNow();
      yield* mayEnd.open;
      yield* Fiber.await(first);

      const later = yield* Effect.forkDaemon(Effect.tap(shared, Effect.yieldNow()));
      expect(yield* Fiber.await(later)).toEqual(Exit.succeed(1));
    }),
  ),
);

it("what is built on first use keeps nothing of its first caller", async () => {
  const who = FiberRef.unsafeMake("the host");
  const shared = await Effect.runPromise(ways.onFirstUse(FiberRef.get(who)));
  expect(await Effect.runPromise(Effect.locally(shared, who, "a caller"))).toBe("the host");
});
