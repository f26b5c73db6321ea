import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { about } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError, HostUnavailable, RequiredPluginError, type StartupError } from "../../domain/errors.js";
import { isNeeded, type Need } from "../../domain/plugins/activation.js";
import { absentRequired, type CatalogEntry } from "../../domain/plugins/catalog.js";
import { reasonToStop, type Snapshot, withOutcome } from "../../domain/registrations/snapshot.js";
import { withApplicationTools } from "../../domain/tools/application.js";
import { HostConfig } from "../../services/host-config.js";
import { PluginCatalog } from "../../services/plugin-catalog.js";
import { PluginSource } from "../../services/plugin-source.js";
import { Plugins } from "../../services/plugins.js";
import { RegistrationModes } from "../../services/registration-modes.js";
import { Reporter } from "../../services/reporter.js";
import { Telemetry } from "../../services/telemetry.js";

/** A host that stays up loads in `full`. A command that only lists or runs tools loads in `tool-discovery`. */
export type LiveMode = "full" | "tool-discovery";

export const pluginsLayer = (
  mode: LiveMode,
): Layer.Layer<
  Plugins,
  StartupError,
  HostConfig | PluginCatalog | PluginSource | RegistrationModes | Reporter | Telemetry
> =>
  Layer.scoped(
    Plugins,
    Effect.gen(function* () {
      const config = yield* HostConfig;
      const catalog = yield* PluginCatalog;
      const modes = yield* RegistrationModes;
      const { report } = yield* Reporter;
      const telemetry = yield* Telemetry;
      const { applicationTools } = yield* PluginSource;
      const scope = yield* Effect.scope;
      const loading = yield* Effect.makeSemaphore(1);

      const unenforceable = config.unenforceable.find(({ gatewayOnly }) => !gatewayOnly);
      if (unenforceable) return yield* ConfigError.from(unenforceable);
      const [absent] = absentRequired(catalog.plugins, config.settings.plugins?.entries ?? {});
      if (absent) return yield* RequiredPluginError.because(absent.pluginId, absent);
      catalog.diagnostics.forEach(report);

      let live: Snapshot = yield* withApplicationTools(applicationTools);
      let waiting: ReadonlyArray<CatalogEntry> = [];
      let stopped: RequiredPluginError | undefined;

      const settle = (plugin: CatalogEntry, next: Snapshot): Effect.Effect<void, RequiredPluginError> => {
        live = next;
        waiting = waiting.filter((other) => other !== plugin);
        const reason = reasonToStop(plugin, next.outcomes.get(plugin.id));
        if (reason) stopped = RequiredPluginError.because(plugin.id, reason);
        return stopped ? Effect.fail(stopped) : Effect.void;
      };

      const load = (need: Need): Effect.Effect<Snapshot, RequiredPluginError> =>
        Effect.gen(function* () {
          if (stopped) return yield* stopped;
          for (const plugin of waiting.filter((candidate) => isNeeded(candidate, need))) {
            const end = telemetry.begin("load", plugin.id, plugin.id);
            const next = yield* Scope.extend(modes.extend(live, plugin, mode, report), scope);
            end?.(next.outcomes.get(plugin.id)?.status === "error" ? "error" : "ok");
            yield* settle(plugin, next);
          }
          return live;
        });

      // Every config is judged before any plugin's code runs.
      waiting = catalog.plugins.filter(({ enablement }) => enablement.enabled);
      for (const plugin of waiting) {
        yield* Effect.catchAll(catalog.configOf(plugin), (problem) => {
          report(about(plugin, "error", problem));
          return settle(plugin, withOutcome(live, plugin.id, { status: "error", problem }));
        });
      }
      // A layer is built uninterruptibly, and time limits work by interrupting.
      yield* Effect.interruptible(load({ for: "startup" }));

      return {
        current: () => live,
        handover: () => undefined,
        ensure: (need) =>
          Effect.suspend(() => {
            if (stopped) return Effect.fail(stopped);
            if (!waiting.some((plugin) => isNeeded(plugin, need))) return Effect.succeed(live);
            // The load belongs to the host, so a caller that gives up does not leave it half done.
            return Effect.forkIn(Effect.interruptible(loading.withPermits(1)(load(need))), scope).pipe(
              Effect.flatMap(Fiber.await),
              Effect.flatMap(
                (exit): Effect.Effect<Snapshot, RequiredPluginError | HostUnavailable> =>
                  Exit.isInterrupted(exit) ? new HostUnavailable("host_closed") : exit,
              ),
            );
          }),
      };
    }),
  );
