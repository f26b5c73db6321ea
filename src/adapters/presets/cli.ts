import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { ConfigError, StartupError } from "../../domain/errors.js";
import { catalogLayer, hostLayerIn } from "../../layers/host.js";
import type { CatalogServices, HostServices, Ports } from "../../services/all.js";
import { type ConfigDocument, ConfigSource } from "../../services/ports/config-source.js";
import { type HostOptions, uncheckedPorts } from "./node.js";

export type { CatalogServices };

/** For commands that read manifests, and load plugins only when asked to. */
export const catalogHost = (options: HostOptions): Layer.Layer<CatalogServices | Ports, ConfigError> =>
  Layer.provideMerge(catalogLayer, uncheckedPorts(options));

/** For commands that list or run tools, and then exit. */
export const toolHost = (options: HostOptions): Layer.Layer<HostServices | Ports, StartupError> =>
  Layer.provideMerge(hostLayerIn("tool-discovery"), uncheckedPorts(options));

/** Its first reading is `first`, and later ones are of the file. */
const startingFrom = (first: ConfigDocument): Layer.Layer<ConfigSource, never, ConfigSource> =>
  Layer.effect(
    ConfigSource,
    Effect.map(ConfigSource, (source) => {
      const readings = [first];
      const read = Effect.flatMap(Effect.either(source.read), (fromFile) => {
        const given = readings.pop();
        return given ? Effect.succeed(given) : fromFile;
      });
      return { ...source, read };
    }),
  );

/** For `gateway run`, which listens while slow services start. It starts from `config`, if given, whatever the file holds. */
export const gatewayHost = (
  options: HostOptions,
  config?: ConfigDocument,
  ports: Layer.Layer<Ports> = uncheckedPorts(options),
): Layer.Layer<HostServices | Ports, StartupError> =>
  Layer.provideMerge(hostLayerIn("full"), config ? Layer.provideMerge(startingFrom(config), ports) : ports);
