import * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import type { Activity } from "../../services/host/activity.js";

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | null | undefined)?.then === "function";

/** For a promise that nobody will wait for, so that its rejection is not an unhandled one. */
export const ignoreRejection = (value: unknown): void => {
  if (isThenable(value)) Promise.resolve(value).catch(() => {});
};

/** Plugins see plain errors, never Effect's. */
export const plainError = ({ code, message, fix }: Problem): Error =>
  Object.assign(new Error(`${message} ${fix}`), { code });

/** A call's hold on its generation. It does what `Activity.using` does, without the cost of a fiber. */
export class Tenancy {
  /** Set once a drain has run out of time. */
  cutBy: HostUnavailable | undefined;
  onCut: ((why: HostUnavailable) => void) | undefined;

  readonly cut = (why: HostUnavailable): void => {
    this.cutBy = why;
    this.onCut?.(why);
  };
}

/** Waits for plugin code, which is not called once `tenancy` is cut. Interruption, a cut and closing all abort `signal`. */
export const callPlugin = <A, E>(
  activity: Activity["Type"],
  tenancy: Tenancy,
  call: (signal: AbortSignal) => Promise<A>,
  onThrow: (thrown: unknown) => E,
): Effect.Effect<A, E | HostUnavailable> =>
  Effect.async((resume) => {
    if (tenancy.cutBy) return resume(tenancy.cutBy);
    const controller = new AbortController();
    const settle = (outcome: Effect.Effect<A, E | HostUnavailable>): void => {
      watch.stop();
      tenancy.onCut = undefined;
      resume(outcome);
    };
    const cut = (why: HostUnavailable): void => {
      settle(why);
      controller.abort(why);
    };
    const watch = activity.watch(() => cut(new HostUnavailable("host_closed")));
    tenancy.onCut = cut;
    watch.start(undefined);
    call(controller.signal).then(
      (value) => settle(Effect.succeed(value)),
      (thrown) => settle(Effect.failSync(() => onThrow(thrown))),
    );
    return Effect.sync(() => {
      watch.stop();
      controller.abort();
    });
  });
