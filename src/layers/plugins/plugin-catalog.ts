import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { childrenOf, copyData, getIn } from "../../domain/data.js";
import { memoryDemandOf } from "../../domain/embeddings/demand.js";
import type { ConfigError, PluginError } from "../../domain/errors.js";
import { keepIdentities } from "../../domain/plugins/candidate.js";
import { buildCatalog, type Catalog, type CatalogEntry } from "../../domain/plugins/catalog.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Environment } from "../../services/ports/environment.js";
import { PluginSource } from "../../services/ports/plugin-source.js";
import type { Schemas } from "../../services/ports/schemas.js";
import type { Secrets } from "../../services/ports/secrets.js";
import { memo } from "../bridge/memo.js";
import { makeConfigJudge } from "./plugin-config.js";

export const pluginCatalogLayer: Layer.Layer<
  PluginCatalog,
  ConfigError,
  Environment | HostConfig | PluginSource | Reporter | Schemas | Secrets
> = Layer.effect(
  PluginCatalog,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const { variables } = yield* Environment;
    const source = yield* PluginSource;
    const judgeConfig = yield* makeConfigJudge;
    let catalog: Catalog = { plugins: [], diagnostics: [] };

    const survey = ({ value, settings, locate, roster, foldersOf, warnings }: Revision) =>
      Effect.gen(function* () {
        const { candidates, problems, platform } = yield* source.discover({
          paths: (settings.plugins?.load?.paths ?? []).map((path, index) => ({
            path,
            locate: () => locate(["plugins", "load", "paths", index]),
          })),
          workspaceDir: foldersOf(roster.defaultId).workspaceDir,
          configFile: config.file,
          inUse: catalog.plugins.flatMap(({ install }) => install?.installPath ?? []),
          memory: memoryDemandOf(settings, roster, (agentId) => foldersOf(agentId).workspaceDir),
        });
        const configuredProviders = childrenOf(getIn(value, ["models", "providers"])).map(([id]) => String(id));
        const { plugins, diagnostics } = buildCatalog(
          keepIdentities(candidates, catalog.plugins),
          { settings, configuredProviders, platform, variables },
          locate,
        );
        const unfound = problems.map((problem) => ({ level: "error" as const, ...problem }));
        return { plugins, diagnostics: [...warnings, ...unfound, ...diagnostics] };
      });

    catalog = yield* survey(config.revision);
    const configs = new WeakMap<CatalogEntry, Effect.Effect<Record<string, unknown>, PluginError>>();

    return {
      get plugins() {
        return catalog.plugins;
      },
      get diagnostics() {
        return catalog.diagnostics;
      },
      survey,
      adopt: (next) => {
        catalog = next;
      },
      configOf: (plugin) =>
        Effect.gen(function* () {
          const judged = configs.get(plugin) ?? memo(judgeConfig(plugin));
          configs.set(plugin, judged);
          return copyData(yield* judged);
        }),
    };
  }),
);
