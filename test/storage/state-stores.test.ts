import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { inline, refusal, startHost } from "../support/host.js";

/** A host with two plugins, and the `api.runtime.state` of each. */
const start = async (options = {}) => {
  const states: any = {};
  const plugins = ["one", "two"].map((id) =>
    inline(id, (api) => void Object.assign(states, { [id]: api.runtime.state }), {}, id === "two"),
  );
  const host = await startHost({ plugins, ...options });
  return { host, state: states.one, other: states.two };
};

const stopTime = () => {
  vi.useFakeTimers({ toFake: ["Date"], now: 1_000 });
  onTestFinished(() => void vi.useRealTimers());
};

const NOTES = { namespace: "notes", maxEntries: 3 };
const FILES = { namespace: "files", maxEntries: 3, maxBytesPerEntry: 100_000, maxBytesPerNamespace: 150_000 };
const LEASE = { namespace: "jobs", key: "writer", database: { scope: "shared" }, leaseMs: 1_000, waitMs: 0 };
const keysOf = async (store) => (await store.entries()).map(({ key }) => key);

it("a plugin's entries outlive the host, and no other plugin sees them", async () => {
  const { host, state, other } = await start();
  expect(await state.openKeyedStore(NOTES).lookup("a")).toBeUndefined();
  await state.openKeyedStore(NOTES).clear();
  expect(existsSync(join(host.stateDir, "chela.sqlite"))).toBe(false);
  await state.openKeyedStore(NOTES).register(" a ", { n: 1 });
  expect(await other.openKeyedStore(NOTES).count()).toBe(0);
  expect(
    (await host.diagnostics()).filter(({ code }) => code === "plugin_not_portable").map(({ pluginId }) => pluginId),
  ).toEqual(["one"]);
  await host.close();
  expect(await refusal(state.openKeyedStore(NOTES).register("b", 1))).toMatchObject({
    code: "PLUGIN_STATE_WRITE_FAILED",
    cause: { code: "storage_closed" },
  });
  const again = await start({ stateDir: host.stateDir });
  expect(again.state.openSyncKeyedStore(NOTES).lookup("a")).toEqual({ n: 1 });
});

it("a host with the store in memory writes no file", async () => {
  const { host, state } = await start({ storage: "memory" });
  state.openSyncKeyedStore(NOTES).register("a", 1);
  expect(await state.openKeyedStore(NOTES).consume("a")).toBe(1);
  expect(existsSync(join(host.stateDir, "chela.sqlite"))).toBe(false);
});

it("a full namespace sheds its oldest entry, or refuses new keys", async () => {
  const { state } = await start();
  const store = state.openKeyedStore(NOTES);
  for (const key of ["c", "b", "a", "c", "d"]) await store.register(key, null);
  expect(await keysOf(store)).toEqual(["a", "c", "d"]);
  const strict = state.openKeyedStore({ ...NOTES, overflowPolicy: "reject-new" });
  expect(await refusal(strict.register("e", 1))).toMatchObject({
    code: "PLUGIN_STATE_LIMIT_EXCEEDED",
    operation: "register",
  });
  await strict.register("a", 2);
  expect(await strict.lookupMany(["a", "e"])).toEqual([{ ok: true, value: 2 }, { ok: true }]);
});

it("an entry expires, and its key is free again", async () => {
  stopTime();
  const store = (await start()).state.openKeyedStore({ ...NOTES, defaultTtlMs: 50 });
  expect([await store.registerIfAbsent("a", 1), await store.registerIfAbsent("a", 2)]).toEqual([true, false]);
  await store.register("b", 1, { ttlMs: 51 });
  vi.setSystemTime(1_050);
  expect(await store.entries()).toEqual([{ key: "b", value: 1, createdAt: 1_000, expiresAt: 1_051 }]);
  expect(await store.registerIfAbsent("a", 3)).toBe(true);
});

it("a change that rests on a value sees what another host wrote in between", async () => {
  const { host, state } = await start();
  const store = state.openKeyedStore(NOTES);
  const rival = (await start({ stateDir: host.stateDir })).state.openSyncKeyedStore(NOTES);
  await store.update("n", (n = 0) => {
    rival.registerIfAbsent("n", 10);
    return n + 1;
  });
  const { value, comparison } = await store.observe("n");
  expect(value).toBe(11);
  rival.register("n", 20);
  const set = { operation: "update", action: "set", value: 12 };
  const { status, current } = await store.compareAndApply("n", comparison, set);
  expect([status, current.value]).toEqual(["conflict", 20]);
  expect(await store.compareAndApply("n", current.comparison, set)).toEqual({ status: "applied" });
  expect((await refusal(store.compareAndApply("m", comparison, set))).code).toBe("PLUGIN_STATE_INVALID_INPUT");
  expect([await store.deleteIfEqual("n", 20), await store.deleteIf("n", (n) => n === 12)]).toEqual([false, true]);
});

it("a revoked authority neither writes nor reads", async () => {
  const store = (await start()).state.openKeyedStore(NOTES);
  const revoked = new Error("revoked");
  const assertCurrent = () => {
    throw revoked;
  };
  const view = store.withCurrent({ assertCurrent });
  for (const call of [view.register("a", 1), view.lookup("a"), store.register("a", 1, { assertCurrent })]) {
    expect(await refusal(call)).toBe(revoked);
  }
  expect(await store.count()).toBe(0);
});

it("a retained store takes entries over, and is read in pages", async () => {
  const { state } = await start();
  const [bounded, kept] = [NOTES, { namespace: "notes", retention: "retained" }].map((o) => state.openKeyedStore(o));
  for (const key of ["a", "b", "c"]) await bounded.register(key, key);
  await kept.register("k:b", "mine");
  const move = { namespace: "notes", entries: [..."abcz"].map((key) => ({ sourceKey: key, targetKey: `k:${key}` })) };
  expect([await kept.moveEntriesFrom(move), await kept.moveEntriesFrom(move), await bounded.count()]).toEqual([
    3, 0, 0,
  ]);
  const page = await kept.entriesInKeyRange({
    keyStartInclusive: "k:",
    keyEndExclusive: "k:c",
    limit: 5,
    order: "desc",
  });
  expect(page.map(({ value }) => value)).toEqual(["mine", "a"]);
  expect((await refusal(kept.register("x", 1, { ttlMs: 5 }))).code).toBe("PLUGIN_STATE_INVALID_INPUT");
});

it("bad options, keys and values are refused, and nothing is stored", async () => {
  const { state } = await start();
  const invalid = expect.objectContaining({ code: "PLUGIN_STATE_INVALID_INPUT" });
  for (const options of [
    undefined,
    { namespace: "a/b", maxEntries: 1 },
    { namespace: "a" },
    { ...NOTES, retention: "retained" },
  ]) {
    expect(() => state.openKeyedStore(options)).toThrow(invalid);
  }
  const store = state.openSyncKeyedStore(NOTES);
  for (const key of ["", " ", 1, "é".repeat(257), "\ud800"]) expect(() => store.register(key, 1)).toThrow(invalid);
  for (const value of [undefined, Number.NaN, 1n, new Date(), { at: new Map() }])
    expect(() => store.register("a", value)).toThrow(invalid);
  expect(() => store.register("a", "x".repeat(2 ** 20))).toThrow("over 1 MiB");
  expect(store.count()).toBe(0);
});

it("blobs come back whole, and the oldest make room", async () => {
  const blobs = (await start()).state.openBlobStore(FILES);
  const bytes = Uint8Array.from({ length: 70_001 }, (_, index) => index * 7);
  for (const key of ["a", "b", "b", "c"]) await blobs.register(key, bytes, { key });
  await blobs.register("empty", new Uint8Array(), null);
  expect(await keysOf(blobs)).toEqual(["b", "c", "empty"]);
  expect(await blobs.lookup("c")).toEqual({
    key: "c",
    metadata: { key: "c" },
    sizeBytes: 70_001,
    bytes,
    createdAt: expect.any(Number),
  });
  expect((await refusal(blobs.register("d", new Uint8Array(100_001), {}))).code).toBe("PLUGIN_BLOB_LIMIT_EXCEEDED");
  await blobs.clear();
  expect([await blobs.lookup("c"), await blobs.delete("c")]).toEqual([undefined, false]);
});

it("an expired blob keeps its key and its room until its owner deletes it", async () => {
  stopTime();
  const blobs = (await start()).state.openBlobStore({ ...FILES, maxEntries: 1, defaultTtlMs: 10 });
  const bytes = new Uint8Array(1);
  await blobs.register("a", bytes, "meta");
  expect(await blobs.deleteExpiredKey("a")).toBeUndefined();
  vi.setSystemTime(1_010);
  expect([await blobs.lookup("a"), await blobs.registerIfAbsent("a", bytes, 1)]).toEqual([undefined, false]);
  expect((await refusal(blobs.register("b", bytes, 1))).code).toBe("PLUGIN_BLOB_LIMIT_EXCEEDED");
  expect(await blobs.deleteExpired()).toMatchObject([{ key: "a", metadata: "meta" }]);
  expect(await blobs.registerIfAbsent("b", bytes, 1)).toBe(true);
});

it("a lease has one holder among hosts, and ends with its work", async () => {
  const { host, state, other } = await start();
  const rival = (await start({ stateDir: host.stateDir })).state;
  let waiting;
  const ended = await state.withLease(LEASE, async (lease) => {
    lease.assertOwned();
    expect((await refusal(rival.withLease(LEASE, async () => 1))).code).toBe("PLUGIN_STATE_LEASE_TIMEOUT");
    expect(await other.withLease(LEASE, async () => "its own")).toBe("its own");
    waiting = rival.withLease({ ...LEASE, waitMs: 30_000 }, () => Promise.reject(new Error("next")));
    return lease;
  });
  expect((await refusal(waiting)).message).toBe("next");
  expect(ended.assertOwned).toThrow(expect.objectContaining({ code: "PLUGIN_STATE_LEASE_LOST" }));
  const aborted = state.withLease({ ...LEASE, signal: AbortSignal.abort() }, async () => 1);
  expect((await refusal(aborted)).code).toBe("PLUGIN_STATE_LEASE_ABORTED");
  const stuck = refusal(state.withLease(LEASE, () => new Promise(() => {})));
  await host.close();
  expect((await stuck).code).toBe("PLUGIN_STATE_LEASE_LOST");
});

it("a misspelt kind of store is refused", async () => {
  expect((await refusal(startHost({ storage: "memroy" }))).message).toContain("storage");
});
