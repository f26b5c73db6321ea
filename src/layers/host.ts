import * as Layer from "effect/Layer";
import type { ConfigError, StartupError } from "../domain/errors.js";
import type { Activity } from "../services/activity.js";
import type { ConfigSource } from "../services/config-source.js";
import type { Environment } from "../services/environment.js";
import type { HookDecisions } from "../services/hook-decisions.js";
import type { HostConfig } from "../services/host-config.js";
import type { Inspector } from "../services/inspector.js";
import type { LogSink } from "../services/log-sink.js";
import type { ModuleLoader } from "../services/module-loader.js";
import type { PluginCatalog } from "../services/plugin-catalog.js";
import type { PluginSource } from "../services/plugin-source.js";
import type { PluginStatus } from "../services/plugin-status.js";
import type { Plugins } from "../services/plugins.js";
import type { Processes } from "../services/processes.js";
import type { RegistrationModes } from "../services/registration-modes.js";
import type { Reporter } from "../services/reporter.js";
import type { Schemas } from "../services/schemas.js";
import type { Secrets } from "../services/secrets.js";
import type { Tools } from "../services/tools.js";
import { activityLayer } from "./bridge/activity.js";
import { hostConfigLayer } from "./config/host-config.js";
import { hookDecisionsLayer } from "./hooks/hook-decisions.js";
import { inspectorLayer } from "./plugins/inspector.js";
import { pluginCatalogLayer } from "./plugins/plugin-catalog.js";
import { pluginStatusLayer } from "./plugins/plugin-status.js";
import { type LiveMode, pluginsLayer } from "./plugins/plugins.js";
import { registrationModesLayer } from "./plugins/registration-modes.js";
import { reporterLayer } from "./reporter.js";
import { toolsLayer } from "./tools/tools.js";

/** What a host needs from the world. */
export type Ports = ConfigSource | Environment | LogSink | ModuleLoader | PluginSource | Processes | Schemas | Secrets;

/** The services that have run no plugin code by the time they are built. */
export type CatalogServices = HostConfig | Inspector | PluginCatalog | RegistrationModes | Reporter;

export type HostServices = CatalogServices | Activity | HookDecisions | Plugins | PluginStatus | Tools;

export const catalogLayer: Layer.Layer<CatalogServices, ConfigError, Ports> = Layer.merge(
  inspectorLayer,
  registrationModesLayer,
).pipe(Layer.provideMerge(pluginCatalogLayer), Layer.provideMerge(reporterLayer), Layer.provideMerge(hostConfigLayer));

/** It closes from the top down, so work drains before plugins are let go. */
export const hostLayerIn = (mode: LiveMode): Layer.Layer<HostServices, StartupError, Ports> =>
  // Fresh, because Effect shares a layer among all who name it, and two hosts must share nothing.
  Layer.fresh(
    Layer.merge(toolsLayer, pluginStatusLayer).pipe(
      Layer.provideMerge(hookDecisionsLayer),
      Layer.provideMerge(activityLayer),
      Layer.provideMerge(pluginsLayer(mode)),
      Layer.provideMerge(catalogLayer),
    ),
  );

/** A whole host, with the ports left open. */
export const hostLayer = (): Layer.Layer<HostServices, StartupError, Ports> => hostLayerIn("full");
