import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { formatDiagnostic, type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { RequiredPluginError } from "../../domain/errors.js";
import { handlersOf } from "../../domain/hooks/handlers.js";
import type { Handler } from "../../domain/hooks/rule.js";
import { hooks } from "../../domain/hooks/table.js";
import type { HookCall } from "../../domain/installs/requests.js";
import { isNeeded } from "../../domain/plugins/activation.js";
import { absentRequired, type CatalogEntry } from "../../domain/plugins/catalog.js";
import { reasonToStop, type Snapshot } from "../../domain/registrations/snapshot.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Installs } from "../../services/host/installs.js";
import { Reporter } from "../../services/host/reporter.js";
import { SetupPass } from "../../services/host/setup-pass.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import { runHandlers } from "../bridge/handler-loop.js";
import { memo } from "../bridge/memo.js";
import { type ForgetNeeds, makeForgetPlugin } from "../sessions/forget-plugin.js";
import type { Needs } from "./change.js";
import { makeInstalls } from "./installs.js";

const wouldBeAsked = (plugin: CatalogEntry): boolean =>
  isNeeded(plugin, { for: "startup" }) || isNeeded(plugin, { for: "hooks" });

/**
 * For a command with no running host. The plugins that a gateway would ask are loaded only once there is something to
 * ask, and in `full`, since many register their handlers in no other mode. No service is started.
 */
export const standaloneInstallsLayer = (
  onLoaded: (snapshot: Snapshot, reporter: Reporter["Type"]) => void,
): Layer.Layer<Installs, never, Needs | Activity | ForgetNeeds | RegistrationModes | SetupPass> =>
  Layer.scoped(
    Installs,
    Effect.gen(function* () {
      const activity = yield* Activity;
      const catalog = yield* PluginCatalog;
      const config = yield* HostConfig;
      const modes = yield* RegistrationModes;
      const reporter = yield* Reporter;
      const setup = yield* SetupPass;
      const forgetPlugin = yield* makeForgetPlugin;
      const scope = yield* Effect.scope;

      const loaded = memo(
        Effect.gen(function* () {
          // A guard may have been installed while this command waited for its turn.
          config.adopt(yield* config.reread);
          catalog.adopt(yield* catalog.survey(config.revision));
          yield* setup.apply;
          const snapshot = yield* Scope.extend(modes.snapshot("full", wouldBeAsked), scope);
          onLoaded(snapshot, reporter);
          return snapshot;
        }),
      );

      const requiredAndMissing = ({ outcomes }: Snapshot): ReadonlyArray<Problem & { readonly pluginId: string }> => [
        ...absentRequired(catalog.plugins, config.settings.plugins?.entries ?? {}),
        ...catalog.plugins.flatMap((plugin) => {
          const reason = reasonToStop(plugin, outcomes.get(plugin.id));
          return reason ? [{ ...problemOf(reason), pluginId: plugin.id }] : [];
        }),
      ];

      const installs = yield* makeInstalls(({ event, context }, progress) =>
        Effect.gen(function* () {
          const snapshot = yield* loaded;
          const missing = requiredAndMissing(snapshot);
          // Installing such a plugin is how it gets mended, so that alone may go on without it.
          if (missing[0] && !missing.some(({ pluginId }) => pluginId === event.targetName)) {
            return yield* RequiredPluginError.because(missing[0].pluginId, missing[0]);
          }
          for (const [pluginId, outcome] of snapshot.outcomes) {
            if (outcome.status !== "error" || pluginId === event.targetName) continue;
            progress(
              `Not asked, since it does not load: ${formatDiagnostic({ ...problemOf(outcome.problem), pluginId })}`,
            );
          }
          const handlers = (handlersOf(snapshot.registry).hooks.get("before_install") ?? []) as ReadonlyArray<
            Handler<HookCall["event"], HookCall["context"]>
          >;
          const { incident, redact } = reporter;
          const services = { activity, incident, redact, probe: () => undefined, kind: "hook" } as const;
          return yield* runHandlers(hooks.before_install, handlers, event, context, services);
        }),
      );

      // A running host does this as it reloads.
      const setEnabled: Installs["Type"]["setEnabled"] = (ids, enabled, options) =>
        Effect.tap(installs.setEnabled(ids, enabled, options), (changes) =>
          Effect.forEach(enabled ? [] : changes, ({ plugin }) => forgetPlugin(plugin.id)),
        );
      return { ...installs, setEnabled };
    }),
  );
