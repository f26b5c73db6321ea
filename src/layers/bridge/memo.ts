import * as Effect from "effect/Effect";
import type * as Exit from "effect/Exit";

/**
 * Runs `work` once, for its first caller, and gives every caller its outcome. It has a fiber of its own, so a caller that
 * is interrupted spoils nothing. `Effect.cached` would hand that interruption to all later callers, even if `work` is
 * uninterruptible. That fiber is interruptible whoever calls first, since time limits inside `work` need it to be.
 */
export const memo = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
  const done = Effect.unsafeMakeLatch();
  let isBegun = false;
  let outcome: Exit.Exit<A, E> | undefined;
  const keep = (exit: Exit.Exit<A, E>): void => {
    outcome = exit;
    done.unsafeOpen();
  };
  const begin = Effect.suspend((): Effect.Effect<unknown, never, R> => {
    if (isBegun) return Effect.void;
    isBegun = true;
    return Effect.forkDaemon(Effect.map(Effect.exit(Effect.interruptible(work)), keep));
  }).pipe(Effect.uninterruptible);
  const get: Effect.Effect<A, E, R> = Effect.suspend(() => outcome ?? Effect.zipRight(begin, done.whenOpen(get)));
  return get;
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
