import { afterEach, beforeEach, expect, it, vi } from "vitest";
import {
  createInboundDebouncer,
  resolveInboundDebounceMs,
} from "../../../src/adapters/plugin-sdk/channel-inbound-debounce.js";
import { createDeferred } from "../../../src/adapters/plugin-sdk/lib/timing/wait.js";
import { fc } from "../../support/property.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

/** An item's first letter is its key, and one that ends in `!` is not held back. */
const debouncerWith = (more: any = {}) => {
  const batches: string[][] = [];
  const debouncer = createInboundDebouncer<string>({
    debounceMs: 100,
    buildKey: (item) => item[0],
    shouldDebounce: (item) => !item.endsWith("!"),
    onFlush: async (items) => void batches.push(items),
    ...more,
  });
  return { batches, ...debouncer };
};

it("hands on each key's burst once it has gone quiet", async () => {
  const { batches, enqueue } = debouncerWith();
  for (const item of ["a1", "b1", "a2"]) await enqueue(item);
  await vi.advanceTimersByTimeAsync(99);
  expect(batches).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  expect(batches).toEqual([["b1"], ["a1", "a2"]]);
});

it("answers someone who never pauses after five windows", async () => {
  const { batches, enqueue } = debouncerWith();
  for (let count = 0; count < 10; count++) {
    await enqueue("a");
    await vi.advanceTimersByTimeAsync(50);
  }
  expect(batches.map((items) => items.length)).toEqual([10]);
});

it("loses no message, and keeps each key's order", async () => {
  const step = fc.tuple(fc.constantFrom("a", "b", "c"), fc.constantFrom("", "!"), fc.nat(150));
  await fc.assert(
    fc.asyncProperty(fc.array(step), async (steps) => {
      const { batches, enqueue } = debouncerWith({
        maxTrackedKeys: 2,
        canAppend: (_item, pending) => pending.length < 3,
      });
      const sent = steps.map(([key, mark], at) => `${key}${at}${mark}`);
      for (const [at, item] of sent.entries()) {
        void enqueue(item);
        await vi.advanceTimersByTimeAsync(steps[at]?.[2] ?? 0);
      }
      await vi.runAllTimersAsync();
      const byKey = (items) => items.toSorted((a, b) => a[0].localeCompare(b[0]));
      expect(byKey(batches.flat())).toEqual(byKey(sent));
    }),
  );
});

it("lets the next batch go once a turn is adopted, and drains only when it is over", async () => {
  const [turn, started] = [createDeferred(), [] as string[]];
  const onFlush = (items, create) =>
    create({
      dispatch: async (lifecycle) => {
        started.push(...items);
        await lifecycle.onAdopted();
        await turn.promise;
      },
    });
  const { enqueue, drain } = debouncerWith({ onFlush });
  await enqueue("a1");
  await enqueue("a2!");
  const drained = vi.fn();
  const draining = drain().then(drained);
  await vi.runAllTimersAsync();
  expect([started, drained.mock.calls]).toEqual([["a1", "a2!"], []]);
  turn.resolve();
  await draining;
});

it("reports a failed batch once, and goes on", async () => {
  const onError = vi.fn();
  const { enqueue } = debouncerWith({ onError, onFlush: () => Promise.reject(new Error("down")) });
  await enqueue("a1");
  await enqueue("a2!");
  expect(onError.mock.calls.map(([, items]) => items)).toEqual([["a1"], ["a2!"]]);
});

it("drops what is cancelled, and sends at once what is flushed", async () => {
  const onCancel = vi.fn();
  const { batches, enqueue, cancelKey, flushKey } = debouncerWith({ onCancel });
  for (const item of ["a1", "b1"]) await enqueue(item);
  expect([cancelKey("a"), cancelKey("a")]).toEqual([true, false]);
  await flushKey("b");
  await vi.runAllTimersAsync();
  expect([batches, onCancel.mock.calls]).toEqual([[["b1"]], [[["a1"]]]]);
});

it("takes a channel's window over the shared one", () => {
  const cfg = { messages: { inbound: { debounceMs: 5, byChannel: { irc: 0 } } } };
  expect(["irc", "constructor"].map((channel) => resolveInboundDebounceMs({ cfg, channel }))).toEqual([0, 5]);
});
