import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as FiberRef from "effect/FiberRef";
import { expect, it, vi } from "vitest";
import { memo } from "../../src/layers/bridge/memo.js";
import { onFirstUse } from "../../src/layers/bridge/on-first-use.js";
import { refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";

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

it("a memo's time limits hold, though its first caller cannot be interrupted", async () => {
  const shared = memo(Effect.as(Effect.timeoutOption(Effect.never, 0), "in time"));
  expect(await Effect.runPromise(Effect.uninterruptible(shared))).toBe("in time");
});

const loading = vi.hoisted(() => new AbortController());

// The real module, which tells when the first turn is waiting for it.
vi.mock("../../src/layers/context/window.js", (original) => {
  loading.abort();
  return original();
});

it("a host whose very first turn is aborted while a module loads serves the next", async () => {
  const host = await hostWith({ model: () => "Hello." });
  expect(loading.signal.aborted).toBe(false);
  await refusal(host.chat.send("one", { signal: loading.signal }));
  expect(await host.chat.send("two")).toMatchObject({ status: "ok", text: "Hello." });
});

it("so does one whose first turn is aborted at once", async () => {
  const host = await hostWith({ model: () => "Hello." });
  const controller = new AbortController();
  const first = refusal(host.chat.send("one", { signal: controller.signal }));
  controller.abort();
  await first;
  expect(await host.chat.send("two")).toMatchObject({ status: "ok", text: "Hello." });
});
