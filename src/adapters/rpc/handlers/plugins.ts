import * as Effect from "effect/Effect";
import type { PluginRecord } from "../../../domain/reports/plugin-report.js";
import { Reloads } from "../../../services/host/reloads.js";
import { PluginStatus } from "../../../services/plugins/plugin-status.js";
import type { ListedPlugin, PluginOperations } from "../groups/plugins.js";
import type { Handlers } from "../handler.js";

const listed = (record: PluginRecord): ListedPlugin => {
  const { status, imported } = record;
  return {
    ...record,
    installed: true,
    state: status === "loaded" ? "enabled" : status,
    runtime: { state: status === "disabled" ? status : status === "loaded" && imported ? "active" : "unloaded" },
  };
};

export const pluginHandlers: Effect.Effect<
  Handlers<typeof PluginOperations>,
  never,
  PluginStatus | Reloads
> = Effect.zipWith(PluginStatus, Reloads, (status, reloads) => ({
  "plugins.list": () =>
    Effect.zipWith(status.list, status.diagnostics, (records, diagnostics) => ({
      plugins: records.map(listed),
      diagnostics,
    })),
  "plugins.inspect": ({ pluginId }) =>
    Effect.flatMap(status.inspect(pluginId), (report) =>
      report
        ? Effect.succeed({ ok: true, ...report, plugin: listed(report.plugin) })
        : Effect.fail({
            code: "plugin_not_found",
            message: `Plugin not found: ${pluginId}.`,
            fix: "plugins.list has the ids.",
          }),
    ),
  "plugins.reload": ({ plugins }) => {
    const pluginIds = [...new Set(plugins.map(({ pluginId }) => pluginId))];
    return Effect.map(reloads.apply(pluginIds), ({ restartRequired, ...runtime }) => ({
      ok: true,
      restartRequired,
      runtime,
      pluginIds,
    }));
  },
}));
