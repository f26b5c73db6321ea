import * as Effect from "effect/Effect";
import { mapStrings } from "../../../domain/data.js";
import type { Diagnostic } from "../../../domain/diagnostics/diagnostic.js";
import { activityOf } from "../../../domain/reports/activity.js";
import type { PluginReport } from "../../../domain/reports/plugin-report.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Installs } from "../../../services/host/installs.js";
import { Reloads } from "../../../services/host/reloads.js";
import { Reporter } from "../../../services/host/reporter.js";
import { PluginCatalog } from "../../../services/plugins/plugin-catalog.js";
import { PluginStatus } from "../../../services/plugins/plugin-status.js";
import type { ListedPlugin, PluginOperations } from "../groups/plugins.js";
import type { Handlers } from "../handler.js";
import { asRefusal, reloading } from "./installs.js";

export const pluginHandlers: Effect.Effect<
  Handlers<typeof PluginOperations>,
  never,
  HostConfig | Installs | PluginCatalog | PluginStatus | Reloads | Reporter
> = Effect.gen(function* () {
  const catalog = yield* PluginCatalog;
  const config = yield* HostConfig;
  const installs = yield* Installs;
  const status = yield* PluginStatus;
  const { redact } = yield* Reporter;
  const { apply, applySaved } = reloading(yield* Reloads);

  const listed = (report: PluginReport): ListedPlugin => {
    const { status, imported } = report.plugin;
    return {
      ...report.plugin,
      installed: true,
      state: status === "loaded" ? "enabled" : status,
      runtime: { state: status === "disabled" ? status : status === "loaded" && imported ? "active" : "unloaded" },
      activity: activityOf(report, catalog.plugins, config.settings),
    };
  };

  const masked = (one: Diagnostic): Diagnostic => ({
    ...one,
    fix: redact(one.fix),
    ...(one.registration && { registration: redact(one.registration) }),
  });

  /** A plugin may build a name from its settings, as a webhook's path is built from its secret. */
  const discreet = (report: PluginReport): PluginReport => ({
    ...report,
    registrations: report.registrations.map((one) => ({ ...one, names: one.names.map(redact) })),
    diagnostics: report.diagnostics.map(masked),
    compatibility: report.compatibility.map(masked),
    install: mapStrings(report.install, redact),
  });

  return {
    "plugins.list": () =>
      Effect.map(status.report, ({ plugins, diagnostics }) => ({
        plugins: plugins.map(listed),
        diagnostics: diagnostics.map(masked),
      })),
    "plugins.inspect": ({ pluginId }) =>
      Effect.flatMap(status.inspect(pluginId), (report) =>
        report
          ? Effect.succeed({ ok: true, ...discreet(report), plugin: listed(report) })
          : Effect.fail({
              code: "plugin_not_found",
              message: `Plugin not found: ${pluginId}.`,
              fix: "plugins.list has the ids.",
            }),
      ),
    "plugins.reload": ({ plugins }) => {
      const pluginIds = [...new Set(plugins.map(({ pluginId }) => pluginId))];
      return Effect.map(apply(pluginIds), (applied) => ({ ok: true, ...applied, pluginIds }));
    },
    "plugins.config.get": ({ pluginId }) => Effect.mapError(installs.readConfig(pluginId), asRefusal),
    "plugins.config.set": ({ pluginId, config: settings, baseHash }) =>
      Effect.gen(function* () {
        const change = yield* Effect.mapError(installs.writeConfig(pluginId, settings, baseHash), asRefusal);
        const persistence = { operation: "configure", pluginId, hash: change.hash };
        return { ok: true, ...change, ...(yield* applySaved(change.plugin.enabled ? [pluginId] : [], persistence)) };
      }),
  };
});
