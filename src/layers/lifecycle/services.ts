import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import type { OpenClawPluginServiceContext } from "../../domain/contract/gateway.js";
import type { Diagnostic, Problem } from "../../domain/diagnostics/diagnostic.js";
import { serviceEvent } from "../../domain/gateway/service-events.js";
import { labelOf } from "../../domain/registrations/judge.js";
import type { Registration } from "../../domain/registrations/row.js";
import type { Report } from "../../domain/registrations/snapshot.js";
import { CronAccess } from "../../services/cron/cron-access.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Telemetry } from "../../services/host/telemetry.js";
import { Environment } from "../../services/ports/environment.js";
import { endStep, failureOf, lifeStep } from "../bridge/life-step.js";
import { plainError } from "../bridge/plugin-call.js";
import { nodeCalls } from "../runtime/nodes.js";

const START_MS = 30_000;

const REVOKED: Problem = {
  code: "service_event_invalid",
  message: "The service has stopped, and can emit no more events.",
  fix: "End its timers and listeners in stop().",
};

export type ServiceNeeds = CronAccess | Environment | GatewayEvents | HostConfig | Reporter | RunningHost | Telemetry;

/** The service runs until the scope closes. It gets one stop for each start, and at once if that start fails. */
type ServiceStarter = (
  service: Registration<"registerService">,
  report: Report,
) => Effect.Effect<Problem | undefined, never, Scope.Scope>;

export const makeServiceStarter: Effect.Effect<ServiceStarter, never, ServiceNeeds> = Effect.gen(function* () {
  const { stateDirForPlugins } = yield* Environment;
  const events = yield* GatewayEvents;
  const config = yield* HostConfig;
  const cronAccess = yield* CronAccess;
  const host = yield* RunningHost;
  const reporter = yield* Reporter;
  const telemetry = yield* Telemetry;

  return ({ owner, names, args: [service] }, report) =>
    Effect.gen(function* () {
      const label = labelOf("registerService", names);
      const ended = yield* Deferred.make<void>();
      let revoked = false;
      const revoke = (): void => {
        revoked = true;
        Deferred.unsafeDone(ended, Effect.void);
      };
      const nodes = nodeCalls(() => ({ pluginId: owner.id, host, enter: owner.enter, ended, ownCommandsOnly: true }));
      const clearFailure = (): void =>
        reporter.revise(
          ({ code, pluginId, registration }: Diagnostic) =>
            !revoked && code === "service_failed" && pluginId === owner.id && registration === label,
        );
      const context: OpenClawPluginServiceContext = {
        config: config.current(),
        workspaceDir: config.foldersOf(config.roster.defaultId).workspaceDir,
        get stateDir() {
          return stateDirForPlugins();
        },
        logger: reporter.loggerFor(owner.id),
        getCron: () => cronAccess.current().cron,
        invokeNode: nodes.invoke,
        openNodeDuplex: nodes.openDuplex,
        gatewayEvents: {
          emit: (...args) => {
            if (revoked) throw plainError(REVOKED);
            events.publish(Either.getOrThrowWith(serviceEvent(owner.id, ...args), plainError));
          },
        },
        serviceHealth: {
          clearFailure,
          reportFailure: (error) => {
            clearFailure();
            if (!revoked) report(failureOf(owner, label, error).diagnostic);
          },
        },
      };

      const stop = yield* Effect.once(
        Effect.andThen(
          endStep(reporter, owner, `${label}.stop`, () => service.stop?.(context)),
          revoke,
        ).pipe(Effect.uninterruptible),
      );
      yield* Effect.addFinalizer(() => stop);
      const end = telemetry.begin("service", owner.id, names.join());
      const started = yield* Effect.either(lifeStep(owner, label, START_MS, () => service.start(context)));
      end?.(Either.isRight(started) ? "ok" : started.left.timedOut ? "timeout" : "error");
      if (Either.isRight(started)) return undefined;

      revoke();
      const { diagnostic, stack } = started.left;
      report(diagnostic);
      if (stack) reporter.log({ level: "debug", source: owner.id, message: diagnostic.message, stack });
      yield* stop;
      return { ...diagnostic, message: reporter.redact(diagnostic.message) };
    });
});
