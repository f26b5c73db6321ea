import { join } from "node:path";
import * as Layer from "effect/Layer";
import type { ConfigError, StartupError } from "../../domain/errors.js";
import { hostLayer } from "../../layers/host.js";
import { Stack } from "../../layers/stack.js";
import type { HostServices, Ports } from "../../services/all.js";
import { type ApproverOptions, approverLayer } from "../approvals/approver.js";
import { type ConfigOptions, environmentLayer, resolveStateDir } from "../config/environment.js";
import { configSourceLayer } from "../config/layer.js";
import { timekeeperLayer } from "../cron/timekeeper.js";
import { type DiscoveryOptions, pluginSourceLayer } from "../discovery/layer.js";
import { packageStoreLayer } from "../installs/layer.js";
import { holdingInstalls } from "../installs/retention.js";
import { moduleLoaderLayer } from "../loader/layer.js";
import { type LogOptions, logSinkLayer } from "../log/layer.js";
import { toolBridgeLayer } from "../mcp/bridge/layer.js";
import { mcpClientsLayer } from "../mcp/client/layer.js";
import { mediaAccessLayer } from "../media/layer.js";
import { modelApisLayer } from "../model/layer.js";
import { processesLayer } from "../processes/layer.js";
import { promptFilesLayer } from "../prompts/layer.js";
import { schemasLayer } from "../schema/layer.js";
import { secretsLayer } from "../secrets/layer.js";
import { type StorageOptions, storageLayer } from "../storage/layer.js";
import { telemetryExportLayer } from "../telemetry/layer.js";
import { faultIn } from "./argument-checks.js";

export interface HostOptions extends ConfigOptions, DiscoveryOptions, LogOptions, ApproverOptions, StorageOptions {}

/** Every port, for the CLI's own hosts, whose options hold internal ones too. @internal */
export const uncheckedPorts = (options: HostOptions): Layer.Layer<Ports> => {
  const stateDir = resolveStateDir(options);
  return Stack.empty
    .add(environmentLayer(options))
    .add(processesLayer)
    .add(logSinkLayer(options))
    .add(telemetryExportLayer)
    .add(configSourceLayer(options))
    .add(secretsLayer)
    .add(schemasLayer)
    .add(modelApisLayer)
    .add(mcpClientsLayer)
    .add(pluginSourceLayer(options))
    .add(holdingInstalls(moduleLoaderLayer({ cacheDir: join(stateDir, "cache", "modules") }), stateDir))
    .add(packageStoreLayer)
    .add(promptFilesLayer)
    .add(storageLayer(options))
    .add(toolBridgeLayer)
    .add(mediaAccessLayer)
    .add(timekeeperLayer)
    .add(approverLayer(options))
    .toLayer();
};

/** Every port, on Node. */
export const nodePorts = (options: HostOptions = {}): Layer.Layer<Ports, ConfigError> => {
  const fault = faultIn.hostOptions(options);
  return fault ? Layer.fail(fault) : uncheckedPorts(options);
};

/** A whole host on Node. Building the layer loads the plugins, and closing its scope closes the host. */
export const nodeHost = (options: HostOptions = {}): Layer.Layer<HostServices | Ports, StartupError> =>
  Layer.provideMerge(hostLayer(), nodePorts(options));
