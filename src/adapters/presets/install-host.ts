import * as Layer from "effect/Layer";
import type { ConfigError } from "../../domain/errors.js";
import { standaloneInstallsLayer } from "../../layers/installs/standalone.js";
import type { Installs } from "../../services/host/installs.js";
import { catalogHost } from "./cli.js";
import type { HostOptions } from "./node.js";

/** For commands that change what is installed. It starts even where a whole host would not, so that they can mend that. */
export const installHost = (
  options: HostOptions,
  onLoaded: Parameters<typeof standaloneInstallsLayer>[0],
): Layer.Layer<Installs, ConfigError> => Layer.provide(standaloneInstallsLayer(onLoaded), catalogHost(options));
