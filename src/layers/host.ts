import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type * as Layer from "effect/Layer";
import type { ConfigError, StartupError } from "../domain/errors.js";
import type { Subscriber } from "../domain/gateway/events.js";
import type { CatalogServices, HostServices, Ports } from "../services/all.js";
import { Cron } from "../services/cron/cron.js";
import { Lifecycle } from "../services/host/lifecycle.js";
import { Runner } from "../services/host/runner.js";
import { RunningHost } from "../services/host/running-host.js";
import { Workers } from "../services/workers/workers.js";
import { agentRuntimesLayer } from "./agent-runtimes/agent-runtimes.js";
import { approvalsLayer } from "./approvals/approvals.js";
import { modelAuthLayer } from "./auth/model-auth.js";
import { activityLayer } from "./bridge/activity.js";
import { runningHostLayer } from "./bridge/running-host.js";
import { capabilitiesLayer } from "./capabilities/capabilities.js";
import { channelsLayer } from "./channels/channels.js";
import { chatLayer } from "./chat/chat.js";
import { hostConfigLayer } from "./config/host-config.js";
import { contextEnginesLayer } from "./context/context-engines.js";
import { cronLayer } from "./cron/cron.js";
import { cronAccessLayer } from "./cron/cron-access.js";
import { systemEventsLayer } from "./cron/system-events.js";
import { embeddingsLayer } from "./embeddings/embeddings.js";
import { gatewayEventsLayer } from "./gateway/gateway-events.js";
import { lateRoutesLayer } from "./gateway/late-routes.js";
import { localGatewayLayer } from "./gateway/local-gateway.js";
import { pluginMethodsLayer } from "./gateway/plugin-methods.js";
import { suspensionLayer } from "./gateway/suspension.js";
import { hookDecisionsLayer } from "./hooks/hook-decisions.js";
import { internalHooksLayer } from "./hooks/internal-hooks.js";
import { installsLayer } from "./installs/installs.js";
import { lifecycleLayer } from "./lifecycle/lifecycle.js";
import { reloadsLayer } from "./lifecycle/reloads.js";
import { runnerLayer } from "./lifecycle/runner.js";
import { harnessToolsLayer } from "./mcp/harness-tools.js";
import { mcpConnectionsLayer } from "./mcp/mcp-connections.js";
import { mcpServersLayer } from "./mcp/mcp-servers.js";
import { memoryLayer } from "./memory/memory.js";
import { modelsLayer } from "./models/models.js";
import { nodesLayer } from "./nodes/nodes.js";
import { inspectorLayer } from "./plugins/inspector.js";
import type { LiveMode } from "./plugins/member.js";
import { pluginCatalogLayer } from "./plugins/plugin-catalog.js";
import { pluginStatusLayer } from "./plugins/plugin-status.js";
import { pluginsLayer } from "./plugins/plugins.js";
import { providersLayer } from "./plugins/providers.js";
import { registrationModesLayer } from "./plugins/registration-modes.js";
import { promptsLayer } from "./prompts/prompts.js";
import { skillsLayer } from "./prompts/skills.js";
import { realtimeLayer } from "./realtime/realtime.js";
import { replicasLayer } from "./replicas/replicas.js";
import { reporterLayer } from "./reporter.js";
import { discussionsLayer } from "./sessions/discussions.js";
import { sessionEndsLayer } from "./sessions/session-ends.js";
import { sessionStoreLayer } from "./sessions/session-store.js";
import { sessionsLayer } from "./sessions/sessions.js";
import { setupPassLayer } from "./setup/setup-pass.js";
import { Stack } from "./stack.js";
import { chosenStoreLayer, openStoreLayer } from "./storage/chosen-store.js";
import { subagentsLayer } from "./subagents/subagents.js";
import { tasksLayer } from "./tasks/tasks.js";
import { telemetryLayer } from "./telemetry/telemetry.js";
import { toolsLayer } from "./tools/tools.js";
import { agentEventsLayer } from "./turns/agent-events.js";
import { runsLayer } from "./turns/runs.js";
import { turnsLayer } from "./turns/turns.js";
import { workersLayer } from "./workers/workers.js";
import { injectionsLayer } from "./workflow/injections.js";
import { runContextsLayer } from "./workflow/run-contexts.js";
import { subscriptionsLayer } from "./workflow/subscriptions.js";

const catalog = Stack.empty
  .add(hostConfigLayer)
  .add(reporterLayer)
  .add(chosenStoreLayer)
  .add(replicasLayer)
  .add(activityLayer)
  .add(lateRoutesLayer)
  .add(localGatewayLayer)
  .add(runningHostLayer)
  .add(agentEventsLayer)
  .add(sessionStoreLayer)
  .add(systemEventsLayer)
  .add(tasksLayer)
  .add(cronAccessLayer)
  .add(pluginCatalogLayer)
  .add(modelAuthLayer)
  .add(modelsLayer)
  .add(injectionsLayer)
  .add(runContextsLayer)
  .add(discussionsLayer)
  .add(registrationModesLayer)
  .add(setupPassLayer)
  .add(inspectorLayer);

export const catalogLayer: Layer.Layer<CatalogServices, ConfigError, Ports> = catalog.toLayer();

/** It closes from the last to the first, so work drains before plugins are let go. */
const host = (mode: LiveMode, subscribers: ReadonlyArray<Subscriber> = []) =>
  catalog
    .add(openStoreLayer)
    .add(telemetryLayer)
    .add(gatewayEventsLayer(subscribers))
    .add(runnerLayer)
    .add(pluginsLayer(mode))
    .add(providersLayer)
    .add(hookDecisionsLayer)
    .add(subscriptionsLayer)
    .add(internalHooksLayer)
    .add(approvalsLayer)
    .add(skillsLayer)
    .add(mcpConnectionsLayer)
    .add(mcpServersLayer)
    .add(nodesLayer)
    .add(embeddingsLayer)
    .add(memoryLayer)
    .add(capabilitiesLayer)
    .add(toolsLayer)
    .add(harnessToolsLayer)
    .add(pluginStatusLayer)
    .add(pluginMethodsLayer)
    .add(suspensionLayer)
    .add(sessionsLayer)
    .add(promptsLayer)
    .add(runsLayer)
    .add(contextEnginesLayer)
    .add(agentRuntimesLayer)
    .add(turnsLayer)
    .add(sessionEndsLayer)
    .add(chatLayer)
    .add(channelsLayer)
    .add(cronLayer)
    .add(subagentsLayer)
    .add(workersLayer)
    .add(realtimeLayer)
    .add(reloadsLayer)
    .add(lifecycleLayer)
    .add(installsLayer)
    .tap((services) => Effect.sync(() => Context.get(services, RunningHost).bind(services)));

export const hostLayerIn = (mode: LiveMode): Layer.Layer<HostServices, StartupError, Ports> => host(mode).toLayer();

/** As `hostLayer`. The subscribers hear the gateway's events from before the first service starts. */
export const hostLayerHeardBy = (
  subscribers: ReadonlyArray<Subscriber>,
): Layer.Layer<HostServices, StartupError, Ports> =>
  host("full", subscribers)
    .tap((services) => Effect.interruptible(Context.get(services, Lifecycle).started))
    .tap((services) => Effect.interruptible(Context.get(services, Runner).connect))
    .tap((services) => Context.get(services, Cron).start())
    .tap((services) => Context.get(services, Workers).start)
    .toLayer();

/** A whole host, with the ports left open. It is built once its plugins' services have started. */
export const hostLayer = (): Layer.Layer<HostServices, StartupError, Ports> => hostLayerHeardBy([]);
