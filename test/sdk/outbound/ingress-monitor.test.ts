import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import {
  createChannelIngressError,
  createChannelIngressMonitor,
  createDurableInboundReceiveJournalFromQueue,
} from "../../../src/adapters/plugin-sdk/channel-outbound.js";
import { fanInChannelIngressLifecycles } from "../../../src/adapters/plugin-sdk/lib/ingress-queue/lifecycle.js";
import { createStandardRawEventIngressMonitor } from "../../../src/adapters/plugin-sdk/lib/ingress-queue/raw-event-monitor.js";
import { createDeferred } from "../../../src/adapters/plugin-sdk/lib/timing/wait.js";
import { inline, startHost } from "../../support/host.js";

const BadEvent = createChannelIngressError("BadEvent", { withReason: true });
const codec = {
  serialize: (raw) => raw,
  deserialize: (body) => body,
  createClaimError: (kind) => new BadEvent(kind, kind),
};
/** An event is its own id, and its first letter is its lane. */
const inspect = (raw) => (raw === "noise" ? null : { eventId: raw, laneKey: raw[0] });

let state: any;
let queue: any;

beforeEach(async () => {
  const open = (api) => {
    state = api.runtime.state;
    queue = state.openChannelIngressQueue({ now: () => Date.now() });
  };
  await startHost({ plugins: [inline("chat", open)], storage: "memory" });
  await queue.listClaims();
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
});

const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

const start = (deliver: any = () => {}, options: any = {}) => {
  const seen: string[] = [];
  const monitor = createChannelIngressMonitor({
    queue,
    inspect,
    payload: { ...codec, storage: "raw-event", version: 1 },
    deliver: (raw, lifecycle) => {
      seen.push(raw);
      return deliver(raw, lifecycle);
    },
    pollIntervalMs: 1000,
    retention: "standard",
    ...options,
  });
  monitor.start();
  return { monitor, seen };
};

const stateOf = async (id) => (await queue.enqueue(id, 0)).kind;

it("an event that arrives twice is delivered once", async () => {
  const { monitor, seen } = start();
  await monitor.admitBatch(["a1", "a1"]);
  await monitor.waitForIdle();
  expect(await monitor.admit("a1")).toMatchObject({ queueResult: { kind: "completed" } });
  expect(await monitor.admit("noise")).toEqual({ kind: "ignored" });
  await monitor.waitForIdle();
  expect(seen).toEqual(["a1"]);
});

it("a lane waits for its event's adoption, and other lanes do not", async () => {
  const lifecycles = {};
  const { monitor, seen } = start((raw, lifecycle) => {
    lifecycles[raw] = lifecycle;
    return new Promise(() => {});
  });
  await monitor.admitBatch(["a1", "a2", "b1"]);
  await pass();
  expect(seen).toEqual(["a1", "b1"]);
  await lifecycles.a1.onAdopted();
  await pass();
  expect(seen).toEqual(["a1", "b1", "a2"]);
});

it("no more deliveries run at once than the start limit", async () => {
  const gate = createDeferred();
  const { monitor, seen } = start(() => gate.promise, { drain: { startLimit: 2 } });
  await monitor.admitBatch(["a1", "b1", "c1"]);
  await pass(3000);
  expect(seen).toEqual(["a1", "b1"]);
  gate.resolve();
  await monitor.waitForIdle();
  expect(seen).toEqual(["a1", "b1", "c1"]);
});

it("a failing event holds its lane through growing delays, and is then given up", async () => {
  const drain = { retryPolicy: { maxAttempts: 3, deadLetterMinAgeMs: 0 } };
  const { monitor, seen } = start((raw) => (raw === "a1" ? Promise.reject(new Error("down")) : undefined), { drain });
  await monitor.admitBatch(["a1", "a2"]);
  await pass(2900);
  expect(seen).toEqual(["a1", "a1"]);
  await pass(200);
  expect(seen).toEqual(["a1", "a1", "a1", "a2"]);
  expect(await queue.listFailed()).toMatchObject([{ id: "a1", reason: "retry-limit-exceeded", message: "down" }]);
});

it("a stored event of another version, or under another id, never reaches the channel", async () => {
  await queue.enqueue("a1", { version: 2, rawEvent: "a1" }, { laneKey: "a" });
  await queue.enqueue("b1", { version: 1, rawEvent: "b2" }, { laneKey: "b" });
  const resolveNonRetryableFailure = (error) =>
    error instanceof BadEvent ? { reason: error.reason, message: error.name } : null;
  const { monitor, seen } = start(undefined, { drain: { resolveNonRetryableFailure } });
  await monitor.waitForIdle();
  expect(seen).toEqual([]);
  expect(await queue.listFailed()).toMatchObject([
    { reason: "invalid-version", message: "BadEvent" },
    { reason: "identity-mismatch" },
  ]);
});

it("an event that cannot be stored is refused after three tries, and not delivered", async () => {
  const enqueue = vi.fn().mockRejectedValue(new Error("disk full"));
  const { monitor, seen } = start(undefined, { queue: { ...queue, enqueue } });
  const refused = expect(monitor.admit("a1")).rejects.toThrow("disk full");
  await pass(400);
  await refused;
  expect([enqueue.mock.calls.length, seen]).toEqual([3, []]);
});

it("a stop leaves unadopted events for the next start, at no cost in attempts", async () => {
  const untilAborted = ({ abortSignal }) =>
    new Promise((resolve) => abortSignal.addEventListener("abort", () => resolve(undefined)));
  const { monitor } = start((raw, lifecycle) => (raw === "a1" ? untilAborted(lifecycle) : { kind: "deferred" }));
  await monitor.admitBatch(["a1", "b1"]);
  await pass();
  await monitor.stop();
  await expect(monitor.admit("c1")).rejects.toThrow("not running");
  expect(await queue.listPending()).toMatchObject([{ attempts: 0 }, { attempts: 0 }]);
  const next = start();
  await next.monitor.waitForIdle();
  expect(next.seen).toEqual(["a1", "b1"]);
});

it("a dead owner's event is taken when its lease ends, and a live owner's never", async () => {
  await queue.enqueue("a1", { version: 1, rawEvent: "a1" }, { laneKey: "a" });
  await queue.claim("a1", { ownerId: "crashed" });
  const live = start(() => new Promise(() => {}));
  await live.monitor.admit("b1");
  await pass();
  await live.monitor.pause();
  const { monitor, seen } = start();
  await monitor.admit("a2");
  await pass(29_000);
  expect(seen).toEqual([]);
  await pass(40_000);
  expect(seen).toEqual(["a1", "a2"]);
});

it("an event that is not adopted in time is aborted, and can no longer be adopted", async () => {
  let held: any;
  const defer = (_, lifecycle) => {
    held = lifecycle;
    lifecycle.onDeferred();
  };
  const { monitor } = start(defer, {
    drain: { adoptionStallTimeoutMs: 500 },
  });
  await monitor.admit("a1");
  await pass(400);
  held.onDeferredHeartbeat();
  await pass(400);
  expect(held.abortSignal.aborted).toBe(false);
  await pass(100);
  expect(held.abortSignal.aborted).toBe(true);
  await expect(held.onAdopted()).rejects.toMatchObject({ code: "ingress_claim_lost" });
  expect(await queue.listPending()).toMatchObject([{ id: "a1", attempts: 1 }]);
});

it.each(["onDeferred", "onAdoptionFinalizing"])("after %s, returning does not complete the event", async (handOn) => {
  const { monitor } = start((_, lifecycle) => lifecycle[handOn]() ?? { kind: "completed" });
  await monitor.admit("a1");
  await monitor.waitForIdle();
  expect(await stateOf("a1")).toBe("claimed");
});

it("a newer event may supersede the unadopted one in its lane", async () => {
  const drain = {
    shouldSupersedePending:
      ({ id }) =>
      () =>
        id === "a-stop",
  };
  const { monitor, seen } = start((raw) => (raw === "a1" ? { kind: "deferred" } : undefined), { drain });
  await monitor.admit("a1");
  await monitor.waitForIdle();
  await monitor.admit("a-stop");
  await monitor.waitForIdle();
  expect([seen, await stateOf("a1")]).toEqual([["a1", "a-stop"], "completed"]);
});

it("one turn adopts several events, and gives back those behind one that was lost", async () => {
  const held: any[] = [];
  const deliver = (_, lifecycle) => held.push(lifecycle) && { kind: "deferred" };
  const { monitor } = start(deliver, { drain: { deferredLaneOccupancy: "release" } });
  await monitor.admitBatch(["a1", "a2", "a3"]);
  await monitor.waitForIdle();
  await monitor.pause();
  await queue.release("a2");
  await expect(fanInChannelIngressLifecycles([undefined, ...held]).settle()).rejects.toThrow("a2");
  expect(await Promise.all(["a1", "a2", "a3"].map(stateOf))).toEqual(["completed", "pending", "pending"]);
  expect(fanInChannelIngressLifecycles([]).lifecycle).toBeUndefined();
});

it("the standard monitor tells a bad event from a stored one", async () => {
  const monitor = createStandardRawEventIngressMonitor({
    ...{ queue, payload: codec, deliver: () => {} },
    inspect: (raw) => inspect(raw.trim()),
    classifyAdmissionError: () => "not text",
  });
  monitor.start();
  expect(await Promise.all(["a1", "noise", 4].map(monitor.receive))).toEqual([
    { kind: "durable" },
    { kind: "ignored" },
    { kind: "invalid", message: "not text" },
  ]);
  await monitor.stop();
});

it("the runtime's drain works on the account's own queue", async () => {
  await queue.enqueue("a1", "hi");
  const dispatchClaimedEvent = vi.fn();
  const drain = state.openChannelIngressDrain({ dispatchClaimedEvent });
  expect(await drain.drainOnce()).toEqual({ started: 1 });
  await drain.waitForIdle();
  expect([dispatchClaimedEvent.mock.calls[0][0].payload, await stateOf("a1")]).toEqual(["hi", "completed"]);
});

it("the journal keeps an event pending until it is completed", async () => {
  const journal = createDurableInboundReceiveJournalFromQueue({ queue, retention: { completedMaxEntries: 1 } });
  await journal.accept("a", 1);
  await journal.release("a", { lastError: "later" });
  expect(await journal.pending()).toMatchObject([{ id: "a", attempts: 1, lastError: "later" }]);
  await journal.complete("a");
  expect(await journal.accept("a", 1)).toMatchObject({ kind: "completed", duplicate: true });
});
