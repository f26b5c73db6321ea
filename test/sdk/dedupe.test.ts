import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { expect, it, vi } from "vitest";
import { createPersistentDedupeCache } from "../../src/adapters/plugin-sdk/dedupe-runtime.js";
import { enterHost, findHost } from "../../src/adapters/plugin-sdk/lib/host.js";
import * as dedupe from "../../src/adapters/plugin-sdk/persistent-dedupe.js";
import { storageError } from "../../src/domain/storage/rules.js";
import { Storage } from "../../src/services/ports/storage.js";
import { gateway } from "../protocol/support.js";
import { inline } from "../support/host.js";
import { mediaHost, put, scratch } from "./media/support.js";

const stored = { pluginId: "p", ttlMs: 60_000, memoryMaxSize: 10, stateMaxEntries: 100 };

it.each([
  ["a plugin's store", stored],
  [
    "the older file options",
    { ttlMs: 60_000, memoryMaxSize: 10, fileMaxEntries: 9, resolveFilePath: (name) => `/${name}` },
  ],
])("knows a delivery again after a restart, with %s", async (_, options) => {
  const { run, host } = await mediaHost();
  const check = (key, call = {}) => run(() => dedupe.createPersistentDedupe(options).checkAndRecord(key, call));
  expect(await check("m1")).toBe(true);
  await host.restart();
  expect([await check("m1"), await check("m1", { namespace: "other" })]).toEqual([false, true]);
  expect(await check("m1", { now: Date.now() + 60_000 })).toBe(true);
});

it("lets one of many at once through, though they share only the store", async () => {
  const { run } = await mediaHost();
  const firsts = await run(() =>
    Promise.all([1, 2, 3].map(() => dedupe.createPersistentDedupe(stored).checkAndRecord("m"))),
  );
  expect(firsts.filter(Boolean)).toHaveLength(1);
});

it("has a second delivery wait on the first, and take over if that is released", async () => {
  const { run } = await mediaHost();
  await run(async () => {
    const guard = dedupe.createClaimableDedupe(stored);
    const claims = await Promise.all([guard.claim("m"), guard.claim("m")]);
    expect(claims.map(({ kind }) => kind)).toEqual(["claimed", "inflight"]);
    const waiting = dedupe.runClaimableDedupeClaimLoop<any>(
      () => guard.claim("m"),
      () => true,
    );
    guard.release("m");
    expect(await waiting).toEqual({ kind: "claimed" });
    await guard.commit("m");
    guard.clearMemory();
    expect([await guard.claim("m"), await guard.warmup(), await guard.forget("m"), await guard.claim("m")]).toEqual([
      { kind: "duplicate" },
      1,
      true,
      { kind: "claimed" },
    ]);
  });
});

it("goes on in memory, and says so, when the store fails", async () => {
  const { run, host } = await mediaHost();
  await host.close();
  const onDiskError = vi.fn();
  const guard = dedupe.createPersistentDedupe({ ...stored, onDiskError });
  expect([await run(() => guard.checkAndRecord("m")), await run(() => guard.checkAndRecord("m"))]).toEqual([
    true,
    false,
  ]);
  expect(onDiskError).toHaveBeenCalledOnce();
});

it("handles an event again after a failure, unless the failure is final", async () => {
  const guard = dedupe.createChannelReplayGuard<string>({
    dedupe: { ttlMs: 0, memoryMaxSize: 9 },
    buildReplayKey: (id) => id,
  });
  const fail = () => Promise.reject(new Error("down"));
  await expect(guard.processGuarded("a", fail)).rejects.toThrow("down");
  await expect(guard.processGuarded("a", fail, { onError: "commit" })).rejects.toThrow("down");
  expect(await guard.processGuarded("a", fail)).toEqual({ kind: "duplicate" });
});

it("takes in an older plugin's file", async () => {
  const { run } = await mediaHost();
  const filePath = put(join(scratch(), "seen.json"), JSON.stringify({ fresh: Date.now(), old: 1, bad: "x" }));
  const report = await run(() => dedupe.migratePersistentDedupeLegacyJsonFile({ ...stored, filePath, namespace: "a" }));
  expect(report).toEqual({ imported: 1, skippedExpired: 1, skippedInvalid: 1, skippedExisting: 0, removed: true });
  expect(existsSync(filePath)).toBe(false);
  expect(await run(() => dedupe.createPersistentDedupe(stored).hasRecent("fresh", { namespace: "a" }))).toBe(true);
});

it("finds in a cache's store what its memory lost in a restart", async () => {
  const { run, host, runtime } = await mediaHost();
  const persistent = {
    namespace: "sent",
    maxEntries: 9,
    openStore: (options) => runtime().state.openKeyedStore(options),
  };
  const cache = createPersistentDedupeCache({ globalKey: Symbol(), ttlMs: 60_000, maxSize: 9, persistent });
  await run(() => cache.register("a", {}));
  await host.restart();
  expect(await run(async () => [cache.peek("a"), await cache.lookup("a"), cache.peek("a")])).toEqual([
    false,
    true,
    true,
  ]);
});

it.each([
  ["storage_unavailable", true],
  ["storage_locked", true],
  ["storage_damaged", false],
] as const)("after %s, whether a cache goes back to its store is %s", async (code, goesBack) => {
  let sdk: any;
  const keeper = () => {
    sdk = findHost();
  };
  const { services } = await gateway({ plugins: [inline("keeper", keeper, {}, true)] });
  const openStore = (options) => sdk.runtime.state.openKeyedStore(options);
  const persistent = { namespace: "n", maxEntries: 9, openStore, logError: vi.fn() };
  const cache = createPersistentDedupeCache({ globalKey: Symbol(), ttlMs: 60_000, maxSize: 9, persistent });
  const register = (key: string) => enterHost(sdk, () => cache.register(key, {}));

  vi.spyOn(Context.get(services, Storage), "commit").mockReturnValueOnce(Effect.fail(storageError(code, "No.")));
  await register("a");
  await register("b");
  expect(persistent.logError).toHaveBeenCalledOnce();
  const stored = await openStore({ namespace: "n", maxEntries: 9, defaultTtlMs: 60_000 }).entries();
  expect(stored.map(({ key }) => key)).toEqual(goesBack ? ["b"] : []);
});
