import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import type * as Scope from "effect/Scope";
import type { GatewayHookContext, HookEvent } from "../../domain/contract/hooks.js";
import { handlersOf } from "../../domain/hooks/handlers.js";
import type { Handler } from "../../domain/hooks/rule.js";
import { hooks } from "../../domain/hooks/table.js";
import { labelOf } from "../../domain/registrations/judge.js";
import { type Registry, registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import type { Report } from "../../domain/registrations/snapshot.js";
import { CronAccess } from "../../services/cron/cron-access.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { Address } from "../../services/host/lifecycle.js";
import { Reporter } from "../../services/host/reporter.js";
import { Telemetry } from "../../services/host/telemetry.js";
import { Environment } from "../../services/ports/environment.js";
import { within } from "../bridge/deadline.js";
import { type LoopServices, runHandlers } from "../bridge/handler-loop.js";
import { endStep, lifeStep } from "../bridge/life-step.js";

const ADVERTISE_MS = 5_000;

/** `gateway_start` has no time limit. Calls are held back for no longer than this, to let it set things up. */
const GREETING_MS = 1_000;

export type PresenceNeeds = Activity | CronAccess | Environment | HostConfig | Reporter | Telemetry;

/** Tells one generation, whose registrations are `own`, that a gateway listens, and when the scope closes that it stops. */
type Presence = (
  own: Registry,
  address: Address,
  reasonToStop: () => string,
  report: Report,
) => Effect.Effect<void, never, Scope.Scope>;

export const makePresence: Effect.Effect<Presence, never, PresenceNeeds> = Effect.gen(function* () {
  const { machineName } = yield* Environment;
  const config = yield* HostConfig;
  const cronAccess = yield* CronAccess;
  const reporter = yield* Reporter;
  const { probe } = yield* Telemetry;
  const loop: LoopServices = { ...reporter, activity: yield* Activity, probe, kind: "hook" };

  const advertise = (
    { owner, names, args: [service] }: Registration<"registerGatewayDiscoveryService">,
    { port, reachable, tls }: Address,
    report: Report,
  ) =>
    Effect.gen(function* () {
      const label = labelOf("registerGatewayDiscoveryService", names);
      let ended = false;
      let stop: (() => unknown) | undefined;
      const withdraw = endStep(reporter, owner, `${label}.stop`, () => stop?.());
      yield* Effect.addFinalizer(() => {
        ended = true;
        return withdraw;
      });
      const run = async (): Promise<void> => {
        const advertisement = await service.advertise({
          machineDisplayName: machineName,
          gatewayPort: port,
          gatewayTlsEnabled: tls !== undefined,
          ...(tls && { gatewayTlsFingerprintSha256: tls.fingerprintSha256 }),
          gatewayDirectReachable: reachable,
          minimal: config.settings.discovery?.mdns?.mode !== "full",
        });
        stop = () => advertisement?.stop?.();
        // One that came too late must not outlive the gateway.
        if (ended) await stop();
      };
      yield* Effect.catchAll(lifeStep(owner, label, ADVERTISE_MS, run), ({ diagnostic }) =>
        Effect.sync(() => report(diagnostic)),
      );
    });

  return (own, address, reasonToStop, report) =>
    Effect.gen(function* () {
      const stopping = new AbortController();
      const handlers = handlersOf(own).hooks;
      const fire = <Name extends "gateway_start" | "gateway_stop">(name: Name, event: HookEvent<Name>, more = {}) => {
        const { workspaceDir } = config.foldersOf(config.roster.defaultId);
        const context: GatewayHookContext = {
          port: address.port,
          config: config.current(),
          workspaceDir,
          getCron: () => cronAccess.current().cron,
          ...more,
        };
        const listeners = (handlers.get(name) ?? []) as ReadonlyArray<Handler<unknown, GatewayHookContext>>;
        return Effect.ignore(
          runHandlers(hooks[name] as typeof hooks.gateway_stop, listeners, event as object, context, loop),
        );
      };

      yield* Effect.addFinalizer(() => {
        stopping.abort();
        return fire("gateway_stop", { reason: reasonToStop() });
      });
      const advertisers =
        config.settings.discovery?.mdns?.mode === "off" ? [] : registered(own, "registerGatewayDiscoveryService");
      if (advertisers.length === 0 && !handlers.has("gateway_start")) return;
      const greeting = yield* Effect.all(
        [
          fire("gateway_start", { port: address.port }, { abortSignal: stopping.signal }),
          ...advertisers.map((service) => advertise(service, address, report)),
        ],
        { concurrency: "unbounded" },
      ).pipe(Effect.interruptible, Effect.forkScoped);
      yield* within(GREETING_MS, Fiber.await(greeting));
    });
});
