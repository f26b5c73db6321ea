import * as Effect from "effect/Effect";
import type * as Either from "effect/Either";
import type { WorkerProvider } from "../../domain/contract/providers.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { HostUnavailable } from "../../domain/errors.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { registered } from "../../domain/registrations/registry.js";
import { messageOf, plainLine } from "../../domain/text.js";
import { CALL_TIMEOUT_MS } from "../../domain/workers/machine.js";
import { WorkerError, workerError, workerProblem } from "../../domain/workers/worker.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { callPlugin, Tenancy } from "../bridge/plugin-call.js";

const MAX_MESSAGE_LENGTH = 1_024;

/** A call that gave no answer. `problem` has no secret in it, and `thrown` is only to be looked at. */
export interface Fault {
  readonly problem: Problem;
  readonly thrown?: unknown;
}

/** One generation's provider, which a reload waits for. */
export interface HeldProvider {
  readonly provider: WorkerProvider;
  /** The signal is aborted when the host stops waiting: after 5 minutes, or at the end of a drain. */
  readonly call: <A>(
    method: string,
    body: (signal: AbortSignal) => Promise<A>,
  ) => Effect.Effect<Either.Either<A, Fault>>;
}

/**
 * Finds a provider, loading its plugin if that has waited, and holds it while `use` runs. `Providers` holds a generation
 * for one call only, whereas all the calls of a step must reach the same one.
 */
export type WithProvider = <A, E>(
  providerId: string,
  use: (held: HeldProvider) => Effect.Effect<A, E>,
) => Effect.Effect<A, E | WorkerError | HostUnavailable>;

export const makeWithProvider: Effect.Effect<WithProvider, never, Activity | Plugins | Reporter> = Effect.gen(
  function* () {
    const activity = yield* Activity;
    const plugins = yield* Plugins;
    const { redact } = yield* Reporter;

    const hold = <A, E>(owner: Owner, provider: WorkerProvider, use: (held: HeldProvider) => Effect.Effect<A, E>) => {
      const tenancy = new Tenancy();
      const call: HeldProvider["call"] = (method, body) => {
        const fault = (reason: string, thrown?: unknown): Fault => {
          const message = plainLine(redact(`${provider.id}'s ${method} failed: ${reason}`));
          return { problem: workerProblem("worker_provider_failed", message.slice(0, MAX_MESSAGE_LENGTH)), thrown };
        };
        return callPlugin(
          activity,
          tenancy,
          async (signal) => body(signal),
          (thrown) => fault(messageOf(thrown), thrown),
        ).pipe(
          Effect.mapError((why) => ("problem" in why ? why : fault(why.message))),
          Effect.timeoutFail({ duration: CALL_TIMEOUT_MS, onTimeout: () => fault("no answer in 5 minutes.") }),
          Effect.either,
        );
      };
      const letGo = activity.hold("part", owner.generation, tenancy.cut);
      return Effect.suspend(() => use({ provider, call })).pipe(
        // No further call may follow the end of the host's drain.
        Effect.tap(() => (tenancy.cutBy?.code === "host_closed" ? tenancy.cutBy : Effect.void)),
        Effect.interruptible,
        Effect.ensuring(Effect.sync(letGo)),
      );
    };

    /** The provider is found and held in one step, so no reload can come between. */
    const findAndHold: WithProvider = (providerId, use) =>
      Effect.uninterruptibleMask((restore) => {
        const found = registered(plugins.current().registry, "registerWorkerProvider").find(({ names }) =>
          names.some((name) => name.toLowerCase() === providerId.toLowerCase()),
        );
        const handover = plugins.handover(found?.owner.id);
        if (handover) return restore(Effect.flatMap(handover, () => findAndHold(providerId, use)));
        if (found) return hold(found.owner, found.args[0], use);
        const message = `No enabled plugin registers the worker provider "${providerId}".`;
        return Effect.fail(workerError("worker_provider_missing", message));
      });

    return (providerId, use) =>
      plugins.ensure({ for: "provider", method: "registerWorkerProvider", id: providerId.toLowerCase() }).pipe(
        Effect.catchTag("RequiredPluginError", ({ code, message, fix }) => new WorkerError({ code, message, fix })),
        Effect.zipRight(findAndHold(providerId, use)),
      );
  },
);
