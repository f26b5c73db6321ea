import * as Layer from "effect/Layer";
import type { ConfigError } from "../../domain/errors.js";
import { standaloneInstallsLayer } from "../../layers/installs/standalone.js";
import type { Installs } from "../../services/host/installs.js";
import { environmentLayer } from "../config/environment.js";
import { packageStoreLayer } from "../installs/layer.js";
import { catalogHost } from "./cli.js";
import type { HostOptions } from "./node.js";

/**
 * For commands that change what is installed. It starts even where a whole host would not, so that they can mend that.
 * With `storeDir`, packages and their records go there, and still pass this host's gates.
 */
export const installHost = (
  options: HostOptions,
  onLoaded: Parameters<typeof standaloneInstallsLayer>[0],
  storeDir?: string,
): Layer.Layer<Installs, ConfigError> => {
  const installs = standaloneInstallsLayer(onLoaded);
  if (!storeDir) return Layer.provide(installs, catalogHost(options));
  const store = Layer.provide(Layer.fresh(packageStoreLayer), environmentLayer({ ...options, stateDir: storeDir }));
  return Layer.provide(Layer.provide(installs, store), catalogHost(options));
};
