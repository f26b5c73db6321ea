import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { ConfigError, type StartupError } from "../../domain/errors.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { hostLayerIn } from "../../layers/host.js";
import type { HostServices, Ports } from "../../services/all.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { keysUnder, overlaid } from "../config/overlay.js";
import { catalogHost } from "./cli.js";
import { type HostOptions, uncheckedPorts } from "./node.js";

/** Settings for one plugin. Without an id, they are for the only plugin that was handed in. */
export interface PluginConfig {
  readonly pluginId: string | undefined;
  readonly config: Readonly<Record<string, unknown>>;
}

/** The part of a config that `given` amounts to. */
const place = (given: PluginConfig, plugins: ReadonlyArray<CatalogEntry>) => {
  const { pluginId } = given;
  const [plugin, another] = plugins.filter(({ id, handedIn }) => (pluginId === undefined ? handedIn : id === pluginId));
  if (plugin && !another) return Either.right({ ...given, path: [...plugin.entryPath, "config"] });
  const ids = plugins.map(({ id }) => id).join(", ");
  return Either.left(
    ConfigError.from({
      code: "request_invalid",
      message: pluginId
        ? `--plugin-config names "${pluginId}", which is no plugin's id.`
        : "--plugin-config does not say which plugin it is for.",
      fix: ids ? `Write it as id={…}, with one of: ${ids}.` : "Name a plugin with --plugin.",
    }),
  );
};

/** For `mcp serve`: plugins in `full` with their services, and none of a gateway's timers. */
export const toolServerHost = (
  options: HostOptions,
  configs: ReadonlyArray<PluginConfig>,
): Layer.Layer<HostServices | Ports, StartupError> => {
  if (configs.length === 0) return Layer.provideMerge(hostLayerIn("full"), uncheckedPorts(options));
  // Only the manifests can tell a plugin's id, and reading them runs no plugin's code.
  const placed = Effect.provide(
    Effect.flatMap(PluginCatalog, ({ plugins }) => Either.all(configs.map((given) => place(given, plugins)))),
    catalogHost({ ...options, asGateway: false, log: () => {} }),
  );
  return Layer.unwrapEffect(
    Effect.map(placed, (all) => {
      const settings = overlaid(() => all.flatMap(({ path, config }) => keysUnder(path, config)));
      return Layer.provideMerge(hostLayerIn("full"), Layer.provideMerge(settings, uncheckedPorts(options)));
    }),
  );
};
