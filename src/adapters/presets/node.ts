import { join } from "node:path";
import * as Layer from "effect/Layer";
import type { StartupError } from "../../domain/errors.js";
import { hostLayer } from "../../layers/host.js";
import type { HostServices, Ports } from "../../services/all.js";
import { type ApproverOptions, approverLayer } from "../approvals/approver.js";
import { type ConfigOptions, environmentLayer, resolveStateDir } from "../config/environment.js";
import { configSourceLayer } from "../config/layer.js";
import { type DiscoveryOptions, pluginSourceLayer } from "../discovery/layer.js";
import { packageStoreLayer } from "../installs/layer.js";
import { holdingInstalls } from "../installs/retention.js";
import { moduleLoaderLayer } from "../loader/layer.js";
import { type LogOptions, logSinkLayer } from "../log/layer.js";
import { processesLayer } from "../processes/layer.js";
import { schemasLayer } from "../schema/layer.js";
import { secretsLayer } from "../secrets/layer.js";
import { telemetryExportLayer } from "../telemetry/layer.js";

export interface HostOptions extends ConfigOptions, DiscoveryOptions, LogOptions, ApproverOptions {}

/** Every port, on Node. */
export const nodePorts = (options: HostOptions = {}): Layer.Layer<Ports> =>
  Layer.fresh(
    Layer.mergeAll(
      configSourceLayer(options),
      pluginSourceLayer(options),
      holdingInstalls(
        moduleLoaderLayer({ cacheDir: join(resolveStateDir(options), "cache", "modules") }),
        resolveStateDir(options),
      ),
      schemasLayer,
      secretsLayer,
      logSinkLayer(options),
      approverLayer(options),
      packageStoreLayer,
      telemetryExportLayer,
    ).pipe(Layer.provideMerge(processesLayer), Layer.provideMerge(environmentLayer(options))),
  );

/** A whole host on Node. Building the layer loads the plugins, and closing its scope closes the host. */
export const nodeHost = (options: HostOptions = {}): Layer.Layer<HostServices | Ports, StartupError> =>
  Layer.provideMerge(hostLayer(), nodePorts(options));
