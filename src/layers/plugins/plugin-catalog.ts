import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { childrenOf, copyData, getIn } from "../../domain/data.js";
import type { ConfigError, PluginError } from "../../domain/errors.js";
import { buildCatalog } from "../../domain/plugins/catalog.js";
import { HostConfig } from "../../services/host-config.js";
import { PluginCatalog } from "../../services/plugin-catalog.js";
import { PluginSource } from "../../services/plugin-source.js";
import type { Reporter } from "../../services/reporter.js";
import type { Schemas } from "../../services/schemas.js";
import type { Secrets } from "../../services/secrets.js";
import { makeConfigJudge } from "./plugin-config.js";

export const pluginCatalogLayer: Layer.Layer<
  PluginCatalog,
  ConfigError,
  HostConfig | PluginSource | Reporter | Schemas | Secrets
> = Layer.effect(
  PluginCatalog,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const source = yield* PluginSource;
    const judgeConfig = yield* makeConfigJudge;
    const { settings, locate } = config;

    const { candidates, problems, platform } = yield* source.discover({
      paths: (settings.plugins?.load?.paths ?? []).map((path, index) => ({
        path,
        locate: () => locate(["plugins", "load", "paths", index]),
      })),
      workspaceDir: config.foldersOf(config.roster.defaultId).workspaceDir,
      configFile: config.file,
    });
    const configuredProviders = childrenOf(getIn(config.current(), ["models", "providers"])).map(([id]) => String(id));
    const { plugins, diagnostics } = buildCatalog(candidates, { settings, configuredProviders, platform }, locate);

    const configs = new Map<string, Effect.Effect<Record<string, unknown>, PluginError>>();
    for (const plugin of plugins) configs.set(plugin.id, yield* Effect.cached(judgeConfig(plugin)));

    return {
      plugins,
      diagnostics: [
        ...config.warnings,
        ...problems.map((problem) => ({ level: "error" as const, ...problem })),
        ...diagnostics,
      ],
      configOf: (plugin) => Effect.map(configs.get(plugin.id) ?? judgeConfig(plugin), copyData),
    };
  }),
);
