import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { ConfigError, StartupError } from "../domain/errors.js";
import type { CatalogServices, HostServices, Ports } from "../services/all.js";
import { Lifecycle } from "../services/lifecycle.js";
import { approvalsLayer } from "./approvals/approvals.js";
import { activityLayer } from "./bridge/activity.js";
import { hostConfigLayer } from "./config/host-config.js";
import { gatewayEventsLayer } from "./gateway/gateway-events.js";
import { lateRoutesLayer } from "./gateway/late-routes.js";
import { pluginMethodsLayer } from "./gateway/plugin-methods.js";
import { suspensionLayer } from "./gateway/suspension.js";
import { hookDecisionsLayer } from "./hooks/hook-decisions.js";
import { installsLayer } from "./installs/installs.js";
import { lifecycleLayer } from "./lifecycle/lifecycle.js";
import { reloadsLayer } from "./lifecycle/reloads.js";
import { runnerLayer } from "./lifecycle/runner.js";
import { inspectorLayer } from "./plugins/inspector.js";
import type { LiveMode } from "./plugins/member.js";
import { pluginCatalogLayer } from "./plugins/plugin-catalog.js";
import { pluginStatusLayer } from "./plugins/plugin-status.js";
import { pluginsLayer } from "./plugins/plugins.js";
import { registrationModesLayer } from "./plugins/registration-modes.js";
import { reporterLayer } from "./reporter.js";
import { setupPassLayer } from "./setup/setup-pass.js";
import { telemetryLayer } from "./telemetry/telemetry.js";
import { toolsLayer } from "./tools/tools.js";

export const catalogLayer: Layer.Layer<CatalogServices, ConfigError, Ports> = Layer.merge(
  inspectorLayer,
  setupPassLayer,
).pipe(
  Layer.provideMerge(registrationModesLayer),
  Layer.provideMerge(Layer.mergeAll(pluginCatalogLayer, activityLayer, lateRoutesLayer)),
  Layer.provideMerge(reporterLayer),
  Layer.provideMerge(hostConfigLayer),
);

/** It closes from the top down, so work drains before plugins are let go. */
export const hostLayerIn = (mode: LiveMode): Layer.Layer<HostServices, StartupError, Ports> =>
  // Fresh, because Effect shares a layer among all who name it, and two hosts must share nothing.
  Layer.fresh(
    installsLayer.pipe(
      Layer.provideMerge(lifecycleLayer),
      Layer.provideMerge(reloadsLayer),
      Layer.provideMerge(Layer.mergeAll(toolsLayer, pluginStatusLayer, pluginMethodsLayer, suspensionLayer)),
      Layer.provideMerge(Layer.merge(hookDecisionsLayer, approvalsLayer)),
      Layer.provideMerge(pluginsLayer(mode)),
      Layer.provideMerge(runnerLayer),
      Layer.provideMerge(Layer.merge(telemetryLayer, gatewayEventsLayer)),
      Layer.provideMerge(catalogLayer),
    ),
  );

/** A whole host, with the ports left open. It is built once its plugins' services have started. */
export const hostLayer = (): Layer.Layer<HostServices, StartupError, Ports> =>
  Layer.tap(hostLayerIn("full"), (services) => Effect.interruptible(Context.get(services, Lifecycle).started));
