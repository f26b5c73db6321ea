import * as Cause from "effect/Cause";
import * as Context from "effect/Context";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import * as Runtime from "effect/Runtime";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { emptyRegistry } from "../../domain/registrations/registry.js";
import { RunningHost, type UpperServices } from "../../services/host/running-host.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Storage } from "../../services/ports/storage.js";
import { plainError } from "./plugin-call.js";

const NOT_RUNNING: Problem = {
  code: "host_not_running",
  message: "This needs a running host, and the plugin was loaded by a command that has none.",
  fix: "Make the call from a tool, a hook, a route or a service.",
};

const NOT_AT_ONCE: Problem = {
  code: "storage_not_synchronous",
  message: "This call must answer at once, and the host's store cannot.",
  fix: "Use the form of it that returns a promise.",
};

const unwrap = <A>(exit: Exit.Exit<A, Problem>): A => {
  if (Exit.isSuccess(exit)) return exit.value;
  const problem = Cause.isInterruptedOnly(exit.cause)
    ? new HostUnavailable("host_closed")
    : Option.getOrUndefined(Cause.failureOption(exit.cause));
  throw problem ? plainError(problem) : Cause.squash(exit.cause);
};

export const runningHostLayer: Layer.Layer<RunningHost, never, Storage> = Layer.scoped(
  RunningHost,
  Effect.gen(function* () {
    const { isSynchronous, blocking } = yield* Storage;
    const runtime = yield* Effect.runtime<never>();
    const upper = yield* Deferred.make<Context.Context<UpperServices>, Problem>();
    let expected = false;
    let bound: Context.Context<UpperServices> | undefined;
    yield* Effect.addFinalizer(() => Deferred.failSync(upper, () => new HostUnavailable("host_closed")));

    const run: RunningHost["Type"]["run"] = async (work, signal) => {
      signal?.throwIfAborted();
      const exit = await Runtime.runPromiseExit(runtime)(Effect.interruptible(work), { signal });
      if (Exit.isFailure(exit)) signal?.throwIfAborted();
      return unwrap(exit);
    };

    const built: RunningHost["Type"]["built"] = (tag) => bound && Context.unsafeGet(bound, tag);

    return {
      expect: () => {
        expected = true;
      },
      bind: (services) => {
        bound = services;
        Deferred.unsafeDone(upper, Exit.succeed(services));
      },
      services: () => bound,
      built,
      registry: () => built(Plugins)?.current().registry ?? emptyRegistry,
      run,
      call: (work, signal) =>
        run(
          expected ? Effect.flatMap(upper, (services) => Effect.provide(work, services)) : Effect.fail(NOT_RUNNING),
          signal,
        ),
      callSync: (work) => {
        if (!isSynchronous && !blocking) throw plainError(NOT_AT_ONCE);
        const call = () => Runtime.runSyncExit(runtime)(work);
        return unwrap(blocking ? blocking(call) : call());
      },
    };
  }),
);
