import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";

interface InOrder {
  /** Runs `work` once the earlier work of its key has ended. It is for short work, and cannot be interrupted. */
  <A, E>(key: string, work: Effect.Effect<A, E>): Effect.Effect<A, E>;
  /** Ends when the work that has been asked for so far has: that of one key, or of all. */
  readonly settled: (key?: string) => Effect.Effect<void>;
}

/** On a store that waits, two calls may land in either order. Work that never waits does not wait here either. */
export const makeInOrder = (): InOrder => {
  const lasts = new Map<string, Deferred.Deferred<void>>();
  const settled: InOrder["settled"] = (key) =>
    key === undefined ? Effect.all([...lasts.values()], { discard: true }) : (lasts.get(key) ?? Effect.void);
  const run = <A, E>(key: string, work: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.suspend(() => {
      const [earlier, done] = [settled(key), Deferred.unsafeMake<void>(FiberId.none)];
      lasts.set(key, done);
      const leave = (): void => {
        if (lasts.get(key) === done) lasts.delete(key);
        Deferred.unsafeDone(done, Exit.void);
      };
      return Effect.ensuring(Effect.zipRight(earlier, work), Effect.sync(leave));
    }).pipe(Effect.uninterruptible);
  return Object.assign(run, { settled });
};
