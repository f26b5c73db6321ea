import { expect, it, onTestFinished, vi } from "vitest";
import { createAsyncLock } from "../../src/adapters/plugin-sdk/async-lock-runtime.js";
import { createDedupeCache, generateSecureToken, KeyedAsyncQueue } from "../../src/adapters/plugin-sdk/core.js";
import {
  createLazyRuntimeMethodBinder,
  createLazyRuntimeModule,
  createLazyRuntimeNamedExport,
} from "../../src/adapters/plugin-sdk/lazy-runtime.js";
import {
  createSessionCatalogAdoptionCoordinator,
  publishSessionCatalogHost,
} from "../../src/adapters/plugin-sdk/session-catalog.js";
import { withTimeout } from "../../src/adapters/plugin-sdk/text-utility-runtime.js";

it("runs one key's tasks in order, past a failure, while another key goes ahead", async () => {
  const queue = new KeyedAsyncQueue();
  const ran: string[] = [];
  const onSettle = vi.fn();
  let fail;
  const first = queue.enqueue(
    "a",
    () =>
      new Promise((_, reject) => {
        fail = reject;
      }),
    { onSettle },
  );
  const second = queue.enqueue("a", async () => ran.push("second"));
  await queue.enqueue("b", async () => ran.push("other"));
  expect(ran).toEqual(["other"]);
  fail(new Error("first failed"));
  await expect(first).rejects.toThrow("first failed");
  await second;
  expect([ran, onSettle.mock.calls.length, queue.getTailMapForTesting().size]).toEqual([["other", "second"], 1, 0]);
});

it("loses no update under a lock", async () => {
  const locked = createAsyncLock();
  let count = 0;
  const increment = async () => {
    count = (await Promise.resolve(count)) + 1;
  };
  await Promise.all([locked(increment), locked(increment), locked(increment)]);
  expect(count).toBe(3);
});

it("counts a key as a repeat until it has gone unseen for its time to live", () => {
  const cache = createDedupeCache({ ttlMs: 10, maxSize: 5 });
  expect([cache.check("a", 0), cache.check("a", 9), cache.peek("a", 18), cache.peek("a", 19)]).toEqual([
    false,
    true,
    true,
    false,
  ]);
});

it("forgets the key seen longest ago, and lets only a key's owner delete it", () => {
  const cache = createDedupeCache({ ttlMs: 0, maxSize: 2 });
  const owner = {};
  for (const key of "abac") cache.check(key, 0, owner);
  cache.delete("a", {});
  cache.delete("c", owner);
  expect([..."abc"].map((key) => cache.peek(key))).toEqual([true, false, false]);
});

it("imports lazily and once, until cleared", async () => {
  const importer = vi.fn(async () => ({ add: (a, b) => a + b }));
  const load = createLazyRuntimeModule(importer);
  const add = createLazyRuntimeMethodBinder(load)((module) => module.add);
  expect(load.peek()).toBeUndefined();
  expect(await Promise.all([add(1, 2), add(3, 4)])).toEqual([3, 7]);
  expect(importer).toHaveBeenCalledOnce();
  load.clear();
  expect((await createLazyRuntimeNamedExport(load, "add")())(2, 2)).toBe(4);
  expect(importer).toHaveBeenCalledTimes(2);
});

it("stops waiting at a timeout, and leaves no timer behind", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  expect(await withTimeout(Promise.resolve(1), 50)).toBe(1);
  expect(vi.getTimerCount()).toBe(0);
  const stuck = withTimeout(new Promise(() => {}), 50, "search");
  vi.advanceTimersByTime(50);
  await expect(stuck).rejects.toThrow("search timed out after 50ms");
});

it("adopts a source once for overlapping requests, and reuses its session later", async () => {
  const adopt = createSessionCatalogAdoptionCoordinator();
  const create = vi.fn(async () => ({ sessionKey: "new" }));
  const request = (existing?) =>
    adopt({ sourceKey: "s", findExisting: () => existing, create, complete: async (session) => session });
  expect(await Promise.all([request(), request()])).toEqual([{ sessionKey: "new" }, { sessionKey: "new" }]);
  expect(await request("old")).toEqual({ sessionKey: "old" });
  expect(create).toHaveBeenCalledOnce();
});

it("publishes a catalog host when it answers, and tells the waiter of one that fails", async () => {
  const [onHost, waitUntil] = [vi.fn(), vi.fn()];
  publishSessionCatalogHost({ onHost, waitUntil }, Promise.resolve("laptop"));
  publishSessionCatalogHost({ onHost, waitUntil }, Promise.reject(new Error("offline")));
  expect(await Promise.allSettled(waitUntil.mock.calls.flat())).toMatchObject([
    { status: "fulfilled" },
    { status: "rejected" },
  ]);
  expect(onHost.mock.calls).toEqual([["laptop"]]);
});

it("makes distinct URL-safe tokens of the size asked for", () => {
  expect(generateSecureToken()).toMatch(/^[\w-]{22}$/);
  expect(generateSecureToken(3)).toHaveLength(4);
  expect(generateSecureToken()).not.toBe(generateSecureToken());
});
