import { expect, it } from "vitest";
import { inline, refusal, startHost } from "../support/host.js";

const start = async (options = {}) => {
  const states: any = {};
  const plugins = ["one", "two"].map((id) =>
    inline(id, (api) => void Object.assign(states, { [id]: api.runtime.state })),
  );
  const host = await startHost({ plugins, ...options });
  return { host, states, queue: states.one.openChannelIngressQueue({ accountId: "work" }) };
};

const inMemory = () => start({ storage: "memory" });
const ids = (records) => records.map(({ id }) => id);

it("events outlive the host, and each plugin and account has a queue of its own", async () => {
  const { host, states, queue } = await start();
  await queue.enqueue("a", { text: "hi" }, { laneKey: "room" });
  expect(await states.one.openChannelIngressQueue().listPending()).toEqual([]);
  expect(await states.two.openChannelIngressQueue({ accountId: "work" }).listPending()).toEqual([]);
  await host.close();
  const again = await start({ stateDir: host.stateDir });
  expect(await again.queue.listPending()).toMatchObject([
    { id: "a", channelId: "one", accountId: "work", payload: { text: "hi" }, laneKey: "room", attempts: 0 },
  ]);
});

it("an id is a duplicate in every state, and a completed event keeps no payload", async () => {
  const { queue } = await inMemory();
  const kind = async (id) => (await queue.enqueue(id, "again")).kind;
  expect(await Promise.all([kind("a"), kind("a"), kind("b")])).toEqual(["accepted", "pending", "accepted"]);
  const claim = await queue.claim("a");
  expect(await kind("a")).toBe("claimed");
  await queue.complete(claim, { metadata: { turn: 1 } });
  await queue.fail("b", { reason: "bad" });
  await queue.complete("never-queued");
  expect([await kind("a"), await kind("b"), await kind("never-queued")]).toEqual(["completed", "failed", "completed"]);
  expect((await queue.enqueue("a", 1)).record).not.toHaveProperty("payload");
});

it("of two hosts that claim one event, one gets it", async () => {
  const first = await start();
  await first.queue.enqueue("a", 1);
  const second = await start({ stateDir: first.host.stateDir });
  const claims = await Promise.all([first, second].map(({ queue }) => queue.claimNext()));
  expect(ids(claims.filter(Boolean))).toEqual(["a"]);
});

it("events of one millisecond keep their order of arrival, even after a release", async () => {
  const { queue } = await inMemory();
  for (const id of ["9", "10", "1"]) await queue.enqueue(id, id, { receivedAt: 5 });
  await queue.release(await queue.claimNext(), { lastError: "no" });
  expect(ids(await queue.listPending())).toEqual(["9", "10", "1"]);
  expect(ids(await queue.listPending({ orderBy: "id", limit: 2 }))).toEqual(["1", "10"]);
});

it("claimNext passes over blocked lanes, however long they are", async () => {
  const { queue } = await inMemory();
  for (const id of ["a1", "a2", "b1"]) await queue.enqueue(id, id, { laneKey: id[0] });
  expect(await queue.claimNext({ blockedLaneKeys: ["a"], scanLimit: 1 })).toMatchObject({ id: "b1" });
  await queue.claim("a1");
  expect(await queue.claimNext({ candidateIds: ["a1", "a2"] })).toBeNull();
});

it("a claim that has been recovered can no longer change its event", async () => {
  const { queue } = await inMemory();
  await queue.enqueue("a", 1);
  const old = await queue.claim("a");
  expect(await queue.recoverStaleClaims({ staleMs: 60_000 })).toBe(0);
  expect(await queue.recoverStaleClaims({ shouldRecover: async () => false })).toBe(0);
  expect(await queue.recoverStaleClaims()).toBe(1);
  await queue.claim("a");
  const writes = ["complete", "release", "fail", "refreshClaim", "delete"].map((name) => queue[name](old, {}));
  expect(await Promise.all(writes)).toEqual([false, false, false, false, false]);
  expect(await queue.listClaims()).toMatchObject([{ id: "a", attempts: 1 }]);
});

it("a failed event can be resubmitted, with its payload and no attempts", async () => {
  const { queue } = await inMemory();
  await queue.enqueue("a", { n: 1 });
  await queue.release("a");
  expect(await queue.resubmit("a")).toEqual({ kind: "active", status: "pending" });
  await queue.fail("a", { reason: "bad" });
  expect(await queue.listFailed()).toMatchObject([{ id: "a", reason: "bad", attempts: 1 }]);
  expect(await queue.resubmit("a")).toMatchObject({ kind: "resubmitted", record: { payload: { n: 1 }, attempts: 0 } });
  expect(await queue.resubmit("b")).toEqual({ kind: "not-found" });
});

it("pruning goes by age and by count, and spares protected ids", async () => {
  const { queue } = await inMemory();
  for (const at of [1, 2, 3, 4]) await queue.complete(`e${at}`, { completedAt: at });
  expect(await queue.prune({ completedTtlMs: 8, now: 10 })).toBe(1);
  expect(await queue.prune({ completedMaxEntries: 1, protectIds: ["e2"] })).toBe(1);
  const results = await Promise.all(["e1", "e2", "e3", "e4"].map((id) => queue.enqueue(id, 0)));
  expect(results.map(({ duplicate }) => duplicate)).toEqual([false, true, false, true]);
});

it("bad input and writes to a read-only queue are refused with a code", async () => {
  const { states, queue } = await inMemory();
  const reader = states.one.openChannelIngressQueue({ access: "read-only" });
  for (const write of [() => queue.enqueue(" ", 1), () => queue.enqueue("a", new Date()), () => reader.enqueue("a", 1)])
    expect(await refusal(write())).toMatchObject({ code: "PLUGIN_STATE_INVALID_INPUT" });
  expect(await refusal(queue.enqueue("a", "x".repeat(2 ** 20)))).toMatchObject({ code: "PLUGIN_STATE_LIMIT_EXCEEDED" });
  expect(await reader.listPending()).toEqual([]);
});
