import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { registered } from "../../domain/registrations/registry.js";
import { Reporter } from "../../services/host/reporter.js";
import { Inspector } from "../../services/plugins/inspector.js";
import { PluginStatus } from "../../services/plugins/plugin-status.js";
import { Plugins } from "../../services/plugins/plugins.js";

export const pluginStatusLayer: Layer.Layer<PluginStatus, never, Inspector | Plugins | Reporter> = Layer.effect(
  PluginStatus,
  Effect.gen(function* () {
    const inspector = yield* Inspector;
    const { current } = yield* Plugins;
    const reporter = yield* Reporter;
    const report = Effect.suspend(() => inspector.describe(current(), reporter.diagnostics()));
    return {
      report,
      list: Effect.map(report, ({ plugins }) => plugins.map(({ plugin }) => plugin)),
      inspect: (id) => Effect.map(report, ({ plugins }) => plugins.find(({ plugin }) => plugin.id === id)),
      diagnostics: Effect.map(report, ({ diagnostics }) => diagnostics),
      registrations: (method) =>
        registered(current().registry, method).map(({ owner, args }) => ({ pluginId: owner.id, args })),
    };
  }),
);
