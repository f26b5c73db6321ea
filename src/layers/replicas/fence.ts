/** For work under a claim, on a store that a host can lose. On any other store these do nothing. */
import type { Clock } from "effect/Clock";
import * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Claim, StorageError } from "../../domain/storage/records.js";
import { storageError } from "../../domain/storage/rules.js";
import type { Storage } from "../../services/ports/storage.js";

const OUTAGES: ReadonlyArray<string> = ["storage_claim_lost", "storage_outcome_unknown", "storage_unavailable"];

/** Whether the fault ends once the store's server can be reached again. */
export const isOutage = (problem: Problem | undefined): boolean => OUTAGES.includes(problem?.code ?? "");

export const storeLost = (): StorageError =>
  storageError("storage_claim_lost", "This host lost its store, and with it its claims, so the work was stopped.");

/** Gives the way to stop listening. */
export const onLost = ({ link }: Storage["Type"], listener: () => void): (() => void) =>
  link?.listen(({ type }) => type === "down" && listener()) ?? (() => {});

/** Call it as a claim is taken. What it gives tells, with no round trip, whether that claim has been lost since. */
export const lossesFromNow = ({ link }: Storage["Type"]): (() => boolean) => {
  const id = link?.id();
  return () => link !== undefined && !(link.isUp() && link.id() === id);
};

/** Interrupts `work` when the claims that it has taken are lost, since another replica may then begin. */
export const untilLost =
  (storage: Storage["Type"]) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | StorageError, R> =>
    storage.link
      ? Effect.raceFirst(
          work,
          Effect.async<never, StorageError>((resume) => {
            const stop = onLost(storage, () => {
              stop();
              resume(storeLost());
            });
            return Effect.sync(stop);
          }),
        )
      : work;

/** For right before an effect outside the store. A host that was paused may not have heard of its loss yet. */
export const confirm = (storage: Storage["Type"], claim: Claim): Effect.Effect<unknown, StorageError> =>
  storage.link ? storage.commit([], claim) : Effect.void;

/** Shorter than any replica takes to be expelled for its silence. */
const TRUSTED_MS = 250;
const MOST_CONFIRMATIONS = 3;

/**
 * As `confirm`, for a claim that has just been taken and is used often. It asks only if its last word from the store is
 * old, and again if the answer is, since a pause may have fallen between the two.
 */
export const guardOf = (storage: Storage["Type"], claim: Claim, clock: Clock): Effect.Effect<void, StorageError> => {
  const isLost = lossesFromNow(storage);
  let heldAt = clock.unsafeCurrentTimeMillis();
  return Effect.gen(function* () {
    for (let asked = 0; asked < MOST_CONFIRMATIONS; asked++) {
      const now = clock.unsafeCurrentTimeMillis();
      if (Math.abs(now - heldAt) < TRUSTED_MS) break;
      yield* confirm(storage, claim);
      heldAt = now;
    }
    if (isLost()) yield* storeLost();
  });
};
