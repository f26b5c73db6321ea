import * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import type { Activity } from "../../services/activity.js";

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | null | undefined)?.then === "function";

/** For a promise that nobody will wait for, so that its rejection is not an unhandled one. */
export const ignoreRejection = (value: unknown): void => {
  if (isThenable(value)) Promise.resolve(value).catch(() => {});
};

/** Plugins see plain errors, never Effect's. */
export const plainError = ({ code, message, fix }: Problem): Error =>
  Object.assign(new Error(`${message} ${fix}`), { code });

/** Waits for plugin code. Interruption and the host's closing both abort `signal`. */
export const callPlugin = <A, E>(
  activity: Activity["Type"],
  call: (signal: AbortSignal) => Promise<A>,
  onThrow: (thrown: unknown) => E,
): Effect.Effect<A, E | HostUnavailable> =>
  Effect.async((resume) => {
    const controller = new AbortController();
    const watch = activity.watch(() => {
      const closed = new HostUnavailable("host_closed");
      resume(Effect.fail(closed));
      controller.abort(closed);
    });
    const settle = (outcome: Effect.Effect<A, E>): void => {
      watch.stop();
      resume(outcome);
    };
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
