/** De-duplication in two steps, so that a delivery whose handling failed can be taken again. */
import { createDeferred, type Deferred } from "../timing/wait.js";
import {
  createPersistentDedupe,
  type PersistentDedupe,
  type PersistentDedupeCheckOptions,
  type PersistentDedupeOptions,
  scopedKey,
} from "./persistent-dedupe.js";

/** `pending` resolves when the holder commits, and rejects when it releases. */
export type Inflight = { kind: "inflight"; pending: Promise<boolean> };

export type ClaimableDedupeClaimResult = { kind: "claimed" } | { kind: "duplicate" } | Inflight;

export interface ClaimableDedupe extends Omit<PersistentDedupe, "checkAndRecord"> {
  claim(key: string, options?: PersistentDedupeCheckOptions): Promise<ClaimableDedupeClaimResult>;
  commit(key: string, options?: PersistentDedupeCheckOptions): Promise<boolean>;
  release(key: string, options?: { namespace?: string; error?: unknown }): void;
}

/** A claim lives in this process. Only what is committed is stored. */
export const createClaimableDedupe = (options: PersistentDedupeOptions): ClaimableDedupe => {
  const { checkAndRecord, ...seen } = createPersistentDedupe(options);
  const claims = new Map<string, Deferred<boolean>>();

  const take = (key: string, namespace?: string): Deferred<boolean> | undefined => {
    const claim = claims.get(scopedKey(key, namespace));
    claims.delete(scopedKey(key, namespace));
    return claim;
  };

  const release: ClaimableDedupe["release"] = (key, call) =>
    take(key, call?.namespace)?.reject(call?.error ?? new Error("The claim was released before it was committed."));

  /** Waiters must not be left hanging by a step that fails. */
  const orRelease = (step: Promise<boolean>, key: string, namespace?: string): Promise<boolean> =>
    step.catch((error) => {
      release(key, { namespace, error });
      throw error;
    });

  return {
    ...seen,
    release,
    async claim(key, call) {
      if (key.trim() === "") return { kind: "claimed" };
      const held = claims.get(scopedKey(key, call?.namespace));
      if (held) return { kind: "inflight", pending: held.promise };
      // Before the first await, so that of two deliveries at once only one gets here.
      const claim = createDeferred<boolean>();
      claim.promise.catch(() => {});
      claims.set(scopedKey(key, call?.namespace), claim);
      if (!(await orRelease(seen.hasRecent(key, call), key, call?.namespace))) return { kind: "claimed" };
      take(key, call?.namespace)?.resolve(false);
      return { kind: "duplicate" };
    },
    async commit(key, call) {
      const isFirst = await orRelease(checkAndRecord(key, call), key, call?.namespace);
      take(key, call?.namespace)?.resolve(isFirst);
      return isFirst;
    },
    forget(key, call) {
      release(key, call);
      return seen.forget(key, call);
    },
  };
};

/** Waits out another holder. If that one gives up, claims again for as long as `retryAfterRejection` agrees. */
export const runClaimableDedupeClaimLoop = async <Claim extends { kind: "claimed" | "duplicate" | "invalid" }>(
  claimNext: () => Promise<Claim | Inflight>,
  retryAfterRejection: (error: unknown, rejectionCount: number) => boolean,
): Promise<Claim | { kind: "duplicate" }> => {
  for (let rejections = 1; ; rejections++) {
    const claim = await claimNext();
    if (claim.kind !== "inflight") return claim;
    const retries = await claim.pending.then(
      () => false,
      (error) => retryAfterRejection(error, rejections),
    );
    if (!retries) return { kind: "duplicate" };
  }
};
