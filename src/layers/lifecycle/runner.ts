import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { channelsIn } from "../../domain/channels/registry.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { ownedBy, type Registry, registered } from "../../domain/registrations/registry.js";
import type { Loaded, Report } from "../../domain/registrations/snapshot.js";
import { isLasting } from "../../domain/reload/plan.js";
import { cleanupsFor } from "../../domain/sessions/cleanups.js";
import { Channels } from "../../services/channels/channels.js";
import type { Address } from "../../services/host/lifecycle.js";
import { Reporter } from "../../services/host/reporter.js";
import { type EndReason, type Life, Runner } from "../../services/host/runner.js";
import { RunningHost } from "../../services/host/running-host.js";
import { dispose, endStep } from "../bridge/life-step.js";
import { makePresence, type PresenceNeeds } from "./presence.js";
import { makeServiceStarter, type ServiceNeeds } from "./services.js";

/** A generation, from a start to the next stop. */
interface Run {
  readonly own: Registry;
  readonly report: Report;
  readonly services: Scope.CloseableScope;
  connecting?: Fiber.Fiber<void>;
  presence?: Scope.CloseableScope;
  reasonToStop?: string;
}

const STOP_REASONS: Readonly<Record<EndReason, string>> = { restart: "plugin reloading", disable: "plugin disabled" };

export const runnerLayer: Layer.Layer<Runner, never, PresenceNeeds | RunningHost | ServiceNeeds> = Layer.effect(
  Runner,
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    const running = yield* RunningHost;
    const startService = yield* makeServiceStarter;
    const presence = yield* makePresence;
    const started = new Set<Run>();
    let connects = false;
    let gateway: { readonly address: Address; readonly reasonToStop: () => string } | undefined;

    const greet = (run: Run): Effect.Effect<void> =>
      Effect.gen(function* () {
        const scope = yield* Scope.make();
        if (!gateway || run.presence || !started.has(run)) return;
        const { address, reasonToStop } = gateway;
        run.presence = scope;
        yield* Scope.extend(
          presence(run.own, address, () => run.reasonToStop ?? reasonToStop(), run.report),
          scope,
        );
      });

    /** Channels start after the services, which a message may need, and so stop before them. */
    const keepAccounts = ({ own, report }: Run): Effect.Effect<void, never, Scope.Scope> =>
      Effect.forEach(
        channelsIn(own),
        (channel) =>
          Effect.tryPromise(() => running.call(Effect.flatMap(Channels, ({ engine }) => engine))).pipe(
            Effect.flatMap(({ accounts }) => accounts.keep(channel, report)),
            // The host has closed before it was built.
            Effect.ignore,
          ),
        { discard: true },
      );

    const connect = (run: Run): Effect.Effect<void> =>
      Effect.suspend(() => {
        if (!connects || !started.has(run) || channelsIn(run.own).length === 0) return Effect.void;
        const keeping = Effect.interruptible(Scope.extend(keepAccounts(run), run.services));
        return Effect.gen(function* () {
          run.connecting ??= yield* Effect.forkDaemon(keeping);
          yield* Fiber.await(run.connecting);
        });
      });

    const takeLeave = (run: Run): Effect.Effect<void> =>
      Effect.suspend(() => {
        const scope = run.presence;
        run.presence = undefined;
        return scope ? Scope.close(scope, Exit.void) : Effect.void;
      });

    const allAtOnce = (step: (run: Run) => Effect.Effect<void>): Effect.Effect<void> =>
      Effect.suspend(() => Effect.forEach([...started], step, { concurrency: "unbounded", discard: true }));

    const open: Runner["Type"]["open"] = ({ owner, disposers }, report) =>
      Effect.gen(function* () {
        let current: { readonly run: Run; readonly starting: Fiber.Fiber<unknown> } | undefined;
        let failure: Problem | undefined;
        let closed = false;

        const startAll = (run: Run): Effect.Effect<void> =>
          Effect.gen(function* () {
            for (const service of registered(run.own, "registerService")) {
              const problem = yield* Scope.extend(startService(service, report), run.services);
              failure ??= problem;
            }
            started.add(run);
            yield* connect(run);
            yield* greet(run);
          });

        const start: Life["start"] = (registry) =>
          Effect.uninterruptibleMask((restore) =>
            Effect.gen(function* () {
              if (closed) return undefined;
              if (!current) {
                failure = undefined;
                disposers.renew();
                const run: Run = { own: ownedBy(registry, owner), report, services: yield* Scope.make() };
                current = { run, starting: yield* Effect.forkDaemon(Effect.interruptible(startAll(run))) };
              }
              yield* restore(Fiber.await(current.starting));
              return failure;
            }),
          );

        const stop: Life["stop"] = (reason) =>
          Effect.gen(function* () {
            if (!current) return;
            const { run, starting } = current;
            current = undefined;
            yield* Fiber.interrupt(starting);
            started.delete(run);
            if (run.connecting) yield* Fiber.interrupt(run.connecting);
            run.reasonToStop = STOP_REASONS[reason];
            yield* takeLeave(run);
            yield* Scope.close(run.services, Exit.void);
            for (const cleanup of cleanupsFor(run.own, { reason })) {
              yield* endStep(reporter, owner, cleanup.label, cleanup.run);
            }
            yield* dispose(reporter, owner, disposers);
          }).pipe(Effect.uninterruptible);

        yield* Effect.addFinalizer(() => {
          closed = true;
          return stop("restart");
        });
        return { start, stop, hasFailed: () => failure !== undefined };
      });

    /** Most plugins have nothing to start, and a host's start-up should not pay for them. */
    const openIdle = ({ owner, disposers }: Loaded): Life => ({
      start: () => Effect.sync(() => void disposers.renew()),
      stop: () => dispose(reporter, owner, disposers),
      hasFailed: () => false,
    });

    const connectAll = Effect.suspend(() => {
      connects = true;
      return allAtOnce(connect);
    });

    return {
      connect: connectAll,
      open: (loaded, report) =>
        loaded.draft.registrations.some(isLasting) ? open(loaded, report) : Effect.succeed(openIdle(loaded)),
      serve: (address, reasonToStop) =>
        Effect.gen(function* () {
          gateway = { address, reasonToStop };
          yield* Effect.addFinalizer(() => {
            gateway = undefined;
            return allAtOnce(takeLeave);
          });
          yield* connectAll;
          yield* allAtOnce(greet);
        }),
    };
  }),
);
