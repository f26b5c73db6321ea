import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as FiberId from "effect/FiberId";

/**
 * Runs `work` once, for its first caller, and gives every caller its outcome. It has a fiber of its own, so a caller that
 * is interrupted spoils nothing. `Effect.cached` would hand that interruption to all later callers, even if `work` is
 * uninterruptible.
 */
export const memo = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
  let outcome: Deferred.Deferred<A, E> | undefined;
  const begin = Effect.uninterruptibleMask((restore) => {
    if (outcome) return restore(outcome);
    outcome = Deferred.unsafeMake<A, E>(FiberId.none);
    return Effect.zipRight(Effect.forkDaemon(Effect.intoDeferred(restore(work), outcome)), restore(outcome));
  });
  return Effect.suspend(() => outcome ?? begin);
};

/** A `memo` for each key. */
export const memoBy = <Key, A, E, R>(work: (key: Key) => Effect.Effect<A, E, R>): typeof work => {
  const memos = new Map<Key, Effect.Effect<A, E, R>>();
  return (key) => {
    const known = memos.get(key) ?? memo(work(key));
    memos.set(key, known);
    return known;
  };
};
