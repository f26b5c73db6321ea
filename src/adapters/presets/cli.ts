import * as Layer from "effect/Layer";
import type { ConfigError, StartupError } from "../../domain/errors.js";
import { catalogLayer, hostLayerIn } from "../../layers/host.js";
import type { CatalogServices, HostServices, Ports } from "../../services/all.js";
import { type HostOptions, nodePorts } from "./node.js";

export type { CatalogServices };

/** For commands that read manifests, and load plugins only when asked to. */
export const catalogHost = (options: HostOptions): Layer.Layer<CatalogServices | Ports, ConfigError> =>
  Layer.provideMerge(catalogLayer, nodePorts(options));

/** For commands that list or run tools, and then exit. */
export const toolHost = (options: HostOptions): Layer.Layer<HostServices | Ports, StartupError> =>
  Layer.provideMerge(hostLayerIn("tool-discovery"), nodePorts(options));
