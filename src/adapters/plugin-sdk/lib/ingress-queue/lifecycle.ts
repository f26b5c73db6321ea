/** How a claimed event is handed to a turn. It is completed when the turn adopts it, not when the turn ends. */

import type { Awaitable } from "../../../../domain/contract/values.js";

export interface ChannelIngressLifecycle {
  /** Fires only before adoption. */
  abortSignal: AbortSignal;
  /** Rejects if the claim has been lost. The turn must not run then. */
  onAdopted: () => Awaitable<void>;
  /** The event waits for a later turn, and stays claimed after its delivery has returned. */
  onDeferred: () => void;
  /** Puts off the deadline for adoption. */
  onDeferredHeartbeat?: () => void;
  deferredHeartbeatIntervalMs?: number;
  /** Lifts that deadline. The event then stays claimed until it is ended here. */
  onAdoptionFinalizing: () => void;
  onFailed?: (error: unknown) => Awaitable<void>;
  /** Gives the event back, and counts no attempt. */
  onCancelled?: () => Awaitable<void>;
  /** Gives the event back, and counts one. */
  onAbandoned: () => Awaitable<void>;
}

export const bindIngressLifecycleToReplyOptions = (lifecycle: ChannelIngressLifecycle) => {
  const { abortSignal, onAdopted, onDeferred, onDeferredHeartbeat, deferredHeartbeatIntervalMs, onAbandoned } =
    lifecycle;
  return {
    turnAdoptionLifecycle: {
      admission: "exclusive" as const,
      ...{ abortSignal, onAdopted, onDeferred, onDeferredHeartbeat, deferredHeartbeatIntervalMs, onAbandoned },
    },
  };
};

/** One life cycle for a turn that answers several events. `settle` adopts them if nothing else has taken them. */
export const fanInChannelIngressLifecycles = (inputs: ReadonlyArray<ChannelIngressLifecycle | undefined>) => {
  const all = inputs.filter((one) => one !== undefined);
  let handedOn = false;

  /** Reaches every claim, even if one of them fails. */
  const end = async (claims: ChannelIngressLifecycle[], how: (one: ChannelIngressLifecycle) => Awaitable<void>) => {
    handedOn = true;
    const results = await Promise.allSettled(claims.map(async (one) => how(one)));
    const failure = results.find((result) => result.status === "rejected");
    if (failure) throw failure.reason;
  };
  const fail = (error: unknown, claims = all) =>
    end(claims, (one) => (one.onFailed ? one.onFailed(error) : one.onAbandoned()));
  const onAbandoned = () => end(all, (one) => one.onAbandoned());
  const onCancelled = () => end(all, (one) => (one.onCancelled ? one.onCancelled() : one.onAbandoned()));
  const onAdopted = async (): Promise<void> => {
    handedOn = true;
    for (const [index, one] of all.entries()) {
      try {
        await one.onAdopted();
      } catch (error) {
        await fail(error, all.slice(index)).catch(() => {});
        throw error;
      }
    }
  };
  const cadence = Math.min(...all.map(({ deferredHeartbeatIntervalMs: ms = 0 }) => (ms > 0 ? ms : Infinity)));
  const lifecycle: ChannelIngressLifecycle = {
    ...{ onAdopted, onAbandoned, onCancelled },
    abortSignal: AbortSignal.any(all.map((one) => one.abortSignal)),
    onFailed: (error) => fail(error),
    onDeferred: () => {
      handedOn = true;
      for (const one of all) one.onDeferred();
    },
    onDeferredHeartbeat: () => {
      for (const one of all) one.onDeferredHeartbeat?.();
    },
    onAdoptionFinalizing: () => {
      for (const one of all) one.onAdoptionFinalizing();
    },
    ...(Number.isFinite(cadence) && { deferredHeartbeatIntervalMs: cadence }),
  };
  return {
    lifecycle: all.length > 0 ? lifecycle : undefined,
    settle: async (): Promise<void> => (handedOn ? undefined : onAdopted()),
    abandon: async (error?: unknown): Promise<void> => {
      if (!handedOn) await (error === undefined ? onAbandoned() : fail(error));
    },
    cancel: async (): Promise<void> => (handedOn ? undefined : onCancelled()),
  };
};
