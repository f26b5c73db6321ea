/** Stores a transport's events before they are acknowledged, and drains them into the channel's delivery. */

import type { ChannelIngressQueueClaim, EnqueueResult } from "../../../../domain/contract/ingress-queue.js";
import type { ChannelIngressQueue } from "../../../../domain/contract/state.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { resolvePositiveTimerTimeoutMs } from "../timing/delays.js";
import { KeyedAsyncQueue } from "../timing/keyed-queue.js";
import { createDeferred } from "../timing/wait.js";
import { type ChannelIngressDrain, createChannelIngressDrain, DEFAULT_START_LIMIT } from "./drain.js";
import type { ChannelIngressLifecycle } from "./lifecycle.js";
import type { ChannelIngressMonitorLifecycle, IngressFacts, Inspection, MonitorOptions } from "./monitor-options.js";
import { persist } from "./retries.js";

const DAY_MS = 24 * 60 * 60_000;

export const CHANNEL_INGRESS_RETENTION_DEFAULTS = Object.freeze({
  pruneIntervalMs: 60 * 60_000,
  completedTtlMs: 30 * DAY_MS,
  completedMaxEntries: 20_000,
  failedTtlMs: 30 * DAY_MS,
  failedMaxEntries: 20_000,
});

type Admission<Stored, Metadata> =
  { kind: "ignored"; queueResult?: undefined } | { kind: "durable"; queueResult: EnqueueResult<Stored, Metadata> };

/** The same life cycle, but `onEnd` hears when the channel has ended it, in whichever way. */
const observed = (lifecycle: ChannelIngressLifecycle, onEnd: () => void): ChannelIngressMonitorLifecycle => {
  const ending =
    <Args extends unknown[]>(end: ((...args: Args) => Awaitable<void>) | undefined) =>
    (...args: Args) =>
      Promise.resolve(end?.(...args)).finally(onEnd);
  return {
    ...lifecycle,
    admission: "exclusive",
    onAdopted: ending(lifecycle.onAdopted),
    onFailed: ending(lifecycle.onFailed),
    onCancelled: ending(lifecycle.onCancelled),
    onAbandoned: ending(lifecycle.onAbandoned),
  };
};

export const createChannelIngressMonitor = <Raw, Body, Stored, Metadata = unknown>(
  options: MonitorOptions<Raw, Body, Stored, Metadata>,
) => {
  type Claim = ChannelIngressQueueClaim<Stored, Metadata>;
  const { payload: codec, abortSignal, now = Date.now } = options;
  const { pruneIntervalMs, ...retention } = {
    ...CHANNEL_INGRESS_RETENTION_DEFAULTS,
    ...(options.retention !== "standard" && options.retention),
  };
  const startLimit = options.drain?.startLimit ?? DEFAULT_START_LIMIT;
  const admissions = new KeyedAsyncQueue();
  const deliveries = new Set<{ deferred: boolean }>();
  const deferredClaims = new Set<Promise<void>>();
  let queue: ChannelIngressQueue<Stored, Metadata> | undefined;
  let drain: ChannelIngressDrain | undefined;
  let poll: NodeJS.Timeout | undefined;
  let pump: Promise<void> | undefined;
  let stopping: Promise<void> | undefined;
  let [requested, busy, prunedAt] = [false, false, -Infinity];

  const isRunning = (): boolean => poll !== undefined && abortSignal?.aborted !== true;
  const openQueue = () => (queue ??= typeof options.queue === "function" ? options.queue() : options.queue);
  const inspect = (raw: Raw, context: Inspection) =>
    options.inspectAsync?.(raw, context) ?? options.inspect(raw, context);
  const report = (error: unknown): void => {
    if (options.onError) options.onError(error);
    else
      createSubsystemLogger("channels").error(`The ingress queue could not be drained: ${formatErrorMessage(error)}`);
  };
  const tellActivity = (): void => {
    if (busy === (pump !== undefined || deliveries.size > 0)) return;
    busy = !busy;
    try {
      options.onActivityChange?.(busy);
    } catch (error) {
      report(error);
    }
  };

  const store = async (raw: Raw, receivedAt: number, known?: IngressFacts): Promise<Admission<Stored, Metadata>> => {
    try {
      const facts = known ?? (await inspect(raw, { phase: "admission" }));
      if (!facts) return { kind: "ignored" };
      const { version } = codec;
      const body = codec.serialize(raw, { facts, receivedAt });
      const stored =
        codec.storage === "raw-event" ? ({ version, rawEvent: body } as Stored) : codec.encode({ version, body });
      const append = () => openQueue().enqueue(facts.eventId, stored, { receivedAt, laneKey: facts.laneKey });
      const queueResult = await persist(append, options.appendRetryDelaysMs);
      await options.onDurableAdmission?.(raw, { facts, receivedAt, isNew: !queueResult.duplicate });
      return { kind: "durable", queueResult };
    } catch (error) {
      await options.onAdmissionFailure?.(raw, error);
      throw error;
    }
  };

  /** One at a time, so that an append that has to be tried again is not overtaken. */
  const admitting = async <A>(work: () => Promise<A>): Promise<A> => {
    const { admissionMode: mode } = options;
    const closed = mode === "while-running" ? !isRunning() : abortSignal?.aborted;
    if (mode !== "durable-after-stop" && (stopping || closed))
      throw options.createStoppedError?.() ?? new Error("The ingress monitor is not running, and takes no events.");
    return admissions.enqueue("", work).finally(requestDrain);
  };

  const restore = async (claim: Claim): Promise<Raw> => {
    const { version, body } =
      codec.storage === "raw-event"
        ? { version: getIn(claim.payload, ["version"]), body: getIn(claim.payload, ["rawEvent"]) as Body }
        : codec.decode(claim.payload, { claim });
    if (version !== codec.version || (codec.storage === "raw-event" && typeof body !== "string"))
      throw codec.createClaimError("invalid-version", claim);
    const raw = codec.deserialize(body, { claim });
    const facts = await inspect(raw, { phase: "claim", claimedId: claim.id, claimedLaneKey: claim.laneKey });
    if (facts?.eventId.trim() !== claim.id || facts.laneKey !== claim.laneKey)
      throw codec.createClaimError("identity-mismatch", claim);
    return raw;
  };

  const dispatchClaimedEvent = async (claim: Claim, lifecycle: ChannelIngressLifecycle) => {
    const delivery = { deferred: false };
    const ended = createDeferred();
    const onDeferred = (): void => {
      lifecycle.onDeferred();
      delivery.deferred = true;
      if (options.deferredClaims) deferredClaims.add(ended.promise);
      void ended.promise.then(() => deferredClaims.delete(ended.promise));
      requestDrain();
    };
    if (options.deferredClaims === "settle-on-abort")
      lifecycle.abortSignal.addEventListener("abort", () => ended.resolve());
    deliveries.add(delivery);
    try {
      const raw = await restore(claim);
      lifecycle.abortSignal.throwIfAborted();
      const outcome = await options.deliver(raw, { ...observed(lifecycle, ended.resolve), onDeferred }, claim);
      if (outcome?.kind === "deferred") onDeferred();
      if (outcome?.kind === "failed-retryable") ended.resolve();
      return outcome;
    } catch (error) {
      ended.resolve();
      throw error;
    } finally {
      deliveries.delete(delivery);
      requestDrain();
      tellActivity();
    }
  };

  /** A deferral that gives up its lane gives up its slot too, for as many again as there are slots. */
  const isFull = (): boolean => {
    const releases = options.drain?.deferredLaneOccupancy === "release";
    const freed = releases ? [...deliveries].filter((one) => one.deferred).length : 0;
    return deliveries.size - Math.min(freed, startLimit) >= startLimit;
  };

  const pumpOnce = async (): Promise<void> => {
    const shared = { queue: openQueue(), dispatchClaimedEvent, abortSignal, now, onFreed: requestDrain };
    drain ??= createChannelIngressDrain({ ...options.drain, ...shared });
    if (now() - prunedAt >= pruneIntervalMs) {
      prunedAt = now();
      await shared.queue.prune({ ...retention, now: prunedAt });
    }
    // Not beside an admission, so that a delivery never precedes `onDurableAdmission`.
    const pass = () => (drain as ChannelIngressDrain).drainOnce({ shouldStop: () => !isRunning() || isFull() });
    await admissions.enqueue("", pass);
    if (options.waitForDeliveryIdleBeforeRepump) await drain.waitForIdle();
  };

  const runPump = async (): Promise<void> => {
    while (requested && isRunning()) {
      requested = false;
      try {
        await (options.runPumpTask ? options.runPumpTask(pumpOnce) : pumpOnce());
      } catch (error) {
        report(error);
      }
    }
    pump = undefined;
    tellActivity();
  };

  function requestDrain(): void {
    requested = true;
    if (!isRunning()) return;
    pump ??= Promise.resolve().then(runPump);
    tellActivity();
  }

  const admissionsDone = () => admissions.enqueue("", async () => {});
  const waitForPumpIdle = async (): Promise<void> => {
    while (pump) await pump;
  };
  const waitForDeferredClaims = async (): Promise<void> => {
    while (deferredClaims.size > 0) await Promise.all(deferredClaims);
  };
  const stopPolling = (): void => {
    clearInterval(poll);
    poll = undefined;
  };

  const stop = async (): Promise<void> => {
    stopPolling();
    await admissionsDone();
    drain?.dispose();
    if (options.waitForDeliveryIdleOnStop !== false) await Promise.all([waitForPumpIdle(), drain?.waitForIdle()]);
    if (options.deferredClaims !== "manual") await waitForDeferredClaims();
  };

  return {
    /** Resolves once the event is stored. Acknowledge it to the platform only then. */
    admit: (raw: Raw, { receivedAt = now(), facts }: { receivedAt?: number; facts?: IngressFacts } = {}) =>
      admitting(() => store(raw, receivedAt, facts)),
    admitBatch: (events: readonly Raw[], { receivedAt = now() }: { receivedAt?: number } = {}) =>
      admitting(async () => {
        const results: Admission<Stored, Metadata>[] = [];
        for (const raw of events) results.push(await store(raw, receivedAt));
        return results;
      }),
    start: (): void => {
      if (poll || stopping || abortSignal?.aborted) return;
      openQueue();
      const tick = (): void => (isRunning() ? requestDrain() : stopPolling());
      poll = setInterval(tick, resolvePositiveTimerTimeoutMs(options.pollIntervalMs, 1000)).unref();
      requestDrain();
    },
    ensureQueueAvailable: (): void => void openQueue(),
    requestDrain,
    /** Starts no more deliveries until the next `start`. Events are still stored. */
    pause: (): Promise<void> => {
      stopPolling();
      return waitForPumpIdle();
    },
    stop: (): Promise<void> => (stopping ??= stop()),
    waitForIdle: async (): Promise<void> => {
      do {
        await admissionsDone();
        await waitForPumpIdle();
        await drain?.waitForIdle();
      } while (pump);
    },
    waitForDeferredClaims,
    waitForPumpIdle,
    isRunning,
    isStopped: (): boolean => stopping !== undefined,
  };
};
