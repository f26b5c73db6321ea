import { join } from "node:path";
import * as Layer from "effect/Layer";
import type { LogLevel, LogRecord } from "../../domain/diagnostics/log-record.js";
import type { StartupError } from "../../domain/errors.js";
import { type HostServices, hostLayer, type Ports } from "../../layers/host.js";
import { LogSink } from "../../services/log-sink.js";
import { type ConfigOptions, environmentLayer, resolveStateDir } from "../config/environment.js";
import { configSourceLayer } from "../config/layer.js";
import { type DiscoveryOptions, pluginSourceLayer } from "../discovery/layer.js";
import { moduleLoaderLayer } from "../loader/layer.js";
import { isAdvice, writeToStderr } from "../log/stderr.js";
import { processesLayer } from "../processes/layer.js";
import { schemasLayer } from "../schema/layer.js";
import { secretsLayer } from "../secrets/layer.js";

export interface HostOptions extends ConfigOptions, DiscoveryOptions {
  /** Takes the log, which otherwise goes to standard error. */
  readonly log?: (record: LogRecord) => void;
  /** Overrides the config's `logging.level`. */
  readonly logLevel?: LogLevel;
}

const logFaults = (record: LogRecord): void => {
  if (!record.diagnostic || !isAdvice(record.diagnostic)) writeToStderr(record);
};

/** Every port, on Node. */
export const nodePorts = (options: HostOptions = {}): Layer.Layer<Ports> =>
  Layer.fresh(
    Layer.mergeAll(
      configSourceLayer(options),
      pluginSourceLayer(options),
      moduleLoaderLayer({ cacheDir: join(resolveStateDir(options), "cache", "modules") }),
      processesLayer,
      schemasLayer,
      secretsLayer,
      Layer.succeed(LogSink, { write: options.log ?? logFaults, level: options.logLevel }),
    ).pipe(Layer.provideMerge(environmentLayer(options))),
  );

/** A whole host on Node. Building the layer loads the plugins, and closing its scope closes the host. */
export const nodeHost = (options: HostOptions = {}): Layer.Layer<HostServices | Ports, StartupError> =>
  Layer.provideMerge(hostLayer(), nodePorts(options));
