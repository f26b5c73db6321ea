import type {
  ChannelIngressQueueClaim,
  ChannelIngressQueueRecord,
  LaneRules,
} from "../../../../domain/contract/ingress-queue.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { laneOf } from "../../../../domain/messaging/lanes.js";
import { parseStrictPositiveInteger } from "../coerce/numbers.js";
import { resolvePositiveTimerTimeoutMs } from "../timing/delays.js";
import { KeyedAsyncQueue } from "../timing/keyed-queue.js";
import { type Delivery, type DeliveryOptions, startDelivery } from "./delivery.js";
import { isDue } from "./retries.js";

export const DEFAULT_START_LIMIT = 32;

/** Hosts on several machines may share a queue, so a lease tells whether an owner lives, and its process id does not. */
const DEFAULT_LEASE_MS = 30_000;

export const INGRESS_CLAIM_PROCESS_ID = `${process.pid}:${Math.trunc(performance.timeOrigin)}`;

export const processPidFromOwnerId = (ownerId: string): number =>
  parseStrictPositiveInteger(ownerId.split(":")[0]) ?? -1;

export interface DrainOptions<Payload, Metadata>
  extends DeliveryOptions<Payload, Metadata>,
    LaneRules<Payload, Metadata> {
  /** Whether a new event ends the unadopted one in its lane. A function that it gives is asked at the last moment. */
  shouldSupersedePending?(
    next: ChannelIngressQueueRecord<Payload, Metadata>,
    pending: ChannelIngressQueueClaim<Payload, Metadata>,
  ): Awaitable<boolean | (() => boolean)>;
  ownerId?: string;
  claimLeaseMs?: number;
  deferredLaneOccupancy?: "hold" | "release";
  abortSignal?: AbortSignal;
  orderBy?: "received" | "id";
  scanLimit?: number;
  startLimit?: number;
}

export interface ChannelIngressDrain {
  recoverStaleClaims(): Promise<number>;
  /** Starts the first due event of each free lane, and does not wait for them. */
  drainOnce(options?: { shouldStop?: () => boolean }): Promise<{ started: number }>;
  activeLaneKeys(): ReadonlySet<string>;
  waitForIdle(): Promise<void>;
  dispose(): void;
}

/** `onFreed` hears that a lane may have become free. */
export const createChannelIngressDrain = <Payload, Metadata = unknown>(
  options: DrainOptions<Payload, Metadata> & { onFreed?(): void },
): ChannelIngressDrain => {
  const { queue, abortSignal, now = Date.now, startLimit = DEFAULT_START_LIMIT } = options;
  const ownerId = options.ownerId ?? `${INGRESS_CLAIM_PROCESS_ID}:${crypto.randomUUID()}`;
  const leaseMs = resolvePositiveTimerTimeoutMs(options.claimLeaseMs, DEFAULT_LEASE_MS);
  const active = new Map<string, Delivery<Payload, Metadata> & { lane: string }>();
  const work = new Set<Promise<unknown>>();
  const passes = new KeyedAsyncQueue();
  let disposed = abortSignal?.aborted === true;

  const lane = (event: ChannelIngressQueueRecord<Payload, Metadata>): string => laneOf(event, options) ?? event.id;
  const track = (task: Promise<unknown>): void => {
    work.add(task);
    void task.then(() => work.delete(task));
  };
  const activeLaneKeys = (): Set<string> =>
    new Set(
      [...active.values()]
        .filter((one) => options.deferredLaneOccupancy !== "release" || !one.isDeferred())
        .map((one) => one.lane),
    );
  const recoverStaleClaims = () =>
    queue.recoverStaleClaims({ staleMs: leaseMs, now: now(), shouldRecover: ({ id }) => !active.has(id) });

  const start = (event: ChannelIngressQueueClaim<Payload, Metadata>, key: string): void => {
    const onEnd = (): void => {
      active.delete(event.id);
      options.onFreed?.();
    };
    const delivery = startDelivery(event, { ...options, leaseMs, onEnd });
    active.set(event.id, { ...delivery, lane: key });
    track(delivery.done);
  };

  /** Whether it ended anything. */
  const supersede = async (waiting: ReadonlyArray<ChannelIngressQueueRecord<Payload, Metadata>>): Promise<boolean> => {
    const before = active.size;
    for (const next of waiting) {
      const key = lane(next);
      for (const one of [...active.values()].filter((other) => other.lane === key)) {
        const verdict = await options.shouldSupersedePending?.(next, one.event);
        if (!disposed && (typeof verdict === "function" ? verdict() : verdict)) await one.supersede();
      }
    }
    return active.size < before;
  };

  const pass = async (shouldStop: () => boolean): Promise<{ started: number }> => {
    if (shouldStop()) return { started: 0 };
    await recoverStaleClaims();
    // Lanes are read before the list, which lacks an event that is given back meanwhile.
    const blocked = activeLaneKeys();
    const waiting = await queue.listPending({ limit: "all", orderBy: options.orderBy });
    if (waiting.length === 0) return { started: 0 };
    if (options.shouldSupersedePending && (await supersede(waiting))) return pass(shouldStop);
    for (const claim of await queue.listClaims()) if (!active.has(claim.id)) blocked.add(lane(claim));

    let started = 0;
    for (const event of waiting) {
      if (started >= startLimit || shouldStop()) break;
      const key = lane(event);
      if (blocked.has(key)) continue;
      blocked.add(key);
      const claim = isDue(event, now(), options.retryPolicy) && (await queue.claim(event.id, { ownerId }));
      if (!claim) continue;
      if (shouldStop()) await queue.release(claim, { recordAttempt: false });
      else {
        start({ ...claim, laneKey: laneOf(claim, options) }, key);
        started++;
      }
    }
    return { started };
  };

  const dispose = (): void => {
    disposed = true;
    abortSignal?.removeEventListener("abort", dispose);
    for (const one of active.values()) track(one.abort());
  };
  abortSignal?.addEventListener("abort", dispose);

  return {
    recoverStaleClaims,
    drainOnce: ({ shouldStop } = {}) => passes.enqueue("", () => pass(() => disposed || shouldStop?.() === true)),
    activeLaneKeys,
    waitForIdle: async () => {
      while (work.size > 0) await Promise.all(work);
    },
    dispose,
  };
};
