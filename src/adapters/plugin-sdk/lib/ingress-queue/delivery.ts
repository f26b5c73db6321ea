/** One claimed event, from its claim until it has been completed, failed or given back. */

import type { ChannelIngressQueueClaim } from "../../../../domain/contract/ingress-queue.js";
import type { ChannelIngressQueue } from "../../../../domain/contract/state.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { formatErrorMessage } from "../errors/format.js";
import { resolvePositiveTimerTimeoutMs } from "../timing/delays.js";
import type { ChannelIngressLifecycle } from "./lifecycle.js";
import { type IngressRetryPolicy, isExhausted, persist } from "./retries.js";

export const DEFAULT_INGRESS_ADOPTION_STALL_MS = 5 * 60_000;

export type DeliveryOutcome =
  { kind: "completed" } | { kind: "deferred" } | { kind: "failed-retryable"; error: unknown };

export interface DeliveryOptions<Payload, Metadata> {
  queue: ChannelIngressQueue<Payload, Metadata>;
  dispatchClaimedEvent(
    event: ChannelIngressQueueClaim<Payload, Metadata>,
    lifecycle: ChannelIngressLifecycle,
  ): Awaitable<DeliveryOutcome | void>;
  resolveNonRetryableFailure?(error: unknown): { reason: string; message: string } | null;
  adoptionStallTimeoutMs?: number;
  retryPolicy?: IngressRetryPolicy;
  now?: () => number;
  formatError?(error: unknown): string;
  onLog?(message: string): void;
}

export type Delivery<Payload, Metadata> = ReturnType<typeof startDelivery<Payload, Metadata>>;

/** The first way of ending wins. `onEnd` is called once that has been written, or could not be. */
export const startDelivery = <Payload, Metadata>(
  event: ChannelIngressQueueClaim<Payload, Metadata>,
  options: DeliveryOptions<Payload, Metadata> & { leaseMs: number; onEnd(): void },
) => {
  const { queue, now = Date.now, formatError = formatErrorMessage, leaseMs } = options;
  const stallMs = resolvePositiveTimerTimeoutMs(options.adoptionStallTimeoutMs, DEFAULT_INGRESS_ADOPTION_STALL_MS);
  const log = (what: string): void => options.onLog?.(`ingress event ${event.id} ${what}`);
  const controller = new AbortController();
  let [deferred, finalizing, returned] = [false, false, false];
  let ending: Promise<boolean> | undefined;
  let adoption: Promise<boolean> | undefined;

  const stopTimers = (): void => {
    clearInterval(renewal);
    clearTimeout(deadline);
    deadline = undefined;
  };
  /** If the write fails, the lease runs out and the event is delivered again. */
  const end = (write: () => Promise<boolean>): Promise<boolean> => {
    stopTimers();
    ending ??= persist(write)
      .catch((error) => {
        log(`could not be settled, and will be delivered again: ${formatError(error)}`);
        return false;
      })
      .finally(options.onEnd);
    return ending;
  };
  const adopt = (): Promise<boolean> => {
    adoption ??= ending ? Promise.resolve(false) : end(() => queue.complete(event));
    return adoption;
  };
  const cancel = () => end(() => queue.release(event, { recordAttempt: false }));
  const fail = (error: unknown) =>
    end(() => {
      const [message, at] = [formatError(error), now()];
      const exhausted = isExhausted(event, at, options.retryPolicy) && { reason: "retry-limit-exceeded", message };
      const final = options.resolveNonRetryableFailure?.(error) ?? exhausted;
      log(final ? `has failed for good (${final.reason}): ${message}` : `will be tried again: ${message}`);
      if (final) return queue.fail(event, { ...final, failedAt: at });
      return queue.release(event, { lastError: message, releasedAt: at });
    });
  /** The end is chosen before the abort, whose listeners may choose another. */
  const interrupt = (reason: string, how: (error: Error) => Promise<boolean>): Promise<boolean> => {
    if (ending) return ending;
    const error = new Error(`The ingress event ${reason}.`);
    const ended = how(error);
    controller.abort(error);
    return ended;
  };

  const watch = () => setTimeout(() => interrupt(`was not adopted within ${stallMs} ms`, fail), stallMs).unref();
  let deadline: NodeJS.Timeout | undefined = watch();
  const renew = async (): Promise<void> => {
    if ((await queue.refreshClaim?.(event, { refreshedAt: now() })) === false)
      await interrupt("was taken by another owner", () => end(async () => false));
  };
  const renewal = setInterval(
    () => renew().catch((error) => log(`could not have its claim renewed: ${formatError(error)}`)),
    leaseMs / 3,
  ).unref();

  const lifecycle: ChannelIngressLifecycle = {
    abortSignal: controller.signal,
    onAdopted: async () => {
      if (await adopt()) return;
      const message = `The ingress event ${event.id} cannot be adopted, since its claim has ended.`;
      throw Object.assign(new Error(message), { code: "ingress_claim_lost" });
    },
    onDeferred: () => {
      deferred = true;
    },
    onDeferredHeartbeat: () => {
      clearTimeout(deadline);
      deadline &&= watch();
    },
    deferredHeartbeatIntervalMs: Math.max(1, Math.floor(stallMs / 3)),
    onAdoptionFinalizing: () => {
      finalizing = true;
      clearTimeout(deadline);
      deadline = undefined;
    },
    onFailed: async (error) => void (await fail(error)),
    onCancelled: async () => void (await cancel()),
    onAbandoned: async () => void (await fail(new Error("The turn ended without taking the event."))),
  };

  const run = async (): Promise<void> => {
    try {
      const outcome = await options.dispatchClaimedEvent(event, lifecycle);
      if (outcome?.kind === "failed-retryable") throw outcome.error;
      deferred ||= outcome?.kind === "deferred";
      // Once the channel has said that it will end the event itself, returning does not.
      const handedOn = deferred || finalizing;
      if (!handedOn && (outcome?.kind === "completed" || !controller.signal.aborted)) await adopt();
      else if (controller.signal.aborted) await cancel();
    } catch (error) {
      if (adoption) log(`failed after its adoption: ${formatError(error)}`);
      await (controller.signal.aborted ? cancel() : fail(error));
    }
    returned = true;
  };

  return {
    event,
    /** Settles when the channel's delivery has returned. It never rejects. */
    done: Promise.resolve().then(run),
    isDeferred: (): boolean => deferred,
    /** A newer event has made this one needless. */
    supersede: () => interrupt("was superseded", () => end(() => queue.complete(event))),
    /** A delivery that is still running keeps the event until it returns, or its lease runs out. */
    abort: async (): Promise<void> => {
      if (returned || ending) return void (await interrupt("was stopped with its account", cancel));
      stopTimers();
      controller.abort(new Error("The ingress event was stopped with its account."));
    },
  };
};
