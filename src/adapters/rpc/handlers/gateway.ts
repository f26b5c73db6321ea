import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { PLUGIN_API_VERSION } from "../../../domain/contract/api.js";
import { GatewayError, type SuspensionConflict } from "../../../domain/errors.js";
import { plainLine } from "../../../domain/text.js";
import { Suspension } from "../../../services/gateway/suspension.js";
import { Activity } from "../../../services/host/activity.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Lifecycle } from "../../../services/host/lifecycle.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { Storage } from "../../../services/ports/storage.js";
import type { GatewayOperations } from "../groups/gateway.js";
import type { Handlers } from "../handler.js";
import { OperationError } from "../operation-error.js";

const heldByAnother = ({ code, message, fix, retryAfterMs }: SuspensionConflict): OperationError => {
  const details = { reason: "gateway-suspension-conflict" };
  return new OperationError({ code, message, fix, status: "UNAVAILABLE", retryAfterMs, details });
};

const refuseRestart = (message: string, fix: string): GatewayError =>
  new GatewayError({ code: "restart_refused", message, fix });

export const gatewayHandlers: Effect.Effect<
  Handlers<typeof GatewayOperations>,
  never,
  Activity | HostConfig | Lifecycle | Plugins | Reporter | Storage | Suspension
> = Effect.gen(function* () {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const lifecycle = yield* Lifecycle;
  const plugins = yield* Plugins;
  const { redact } = yield* Reporter;
  const { kind = "custom", link } = yield* Storage;
  const suspension = yield* Suspension;

  const loaded = (): ReadonlyArray<string> =>
    [...plugins.current().outcomes].flatMap(([id, { status }]) => (status === "loaded" ? [id] : []));
  const errors = (): ReadonlyArray<{ id: string; error: string }> =>
    [...plugins.current().outcomes].flatMap(([id, outcome]) =>
      outcome.status === "error" ? [{ id, error: redact(outcome.problem.message) }] : [],
    );

  return {
    health: () =>
      Effect.map(Clock.currentTimeMillis, (ts) => {
        const { defaultId, agents } = config.roster;
        const agentIds = [...new Set([defaultId, ...agents.keys()])];
        return {
          ok: true,
          ts,
          // It probes nothing, and so takes no time.
          durationMs: 0,
          plugins: { loaded: loaded(), errors: errors() },
          channels: {},
          channelOrder: [],
          defaultAgentId: defaultId,
          agents: agentIds.map((agentId) => ({ agentId, isDefault: agentId === defaultId })),
        };
      }),
    status: () =>
      Effect.sync(() => {
        const { rss, heapUsed } = process.memoryUsage();
        return {
          runtimeVersion: PLUGIN_API_VERSION,
          pid: process.pid,
          processMemory: { rssBytes: rss, heapUsedBytes: heapUsed },
          degradedPlugins: errors().map(({ id }) => id),
          work: activity.census(),
          storage: { kind, up: link?.isUp() ?? true, replicas: 1 + (link?.others().length ?? 0) },
        };
      }),
    "gateway.suspend.prepare": (request) =>
      Effect.mapError(suspension.prepare({ ...request, requestId: request.requestId.trim() }), heldByAnother),
    "gateway.suspend.status": ({ suspensionId }) =>
      Effect.mapError(suspension.status(suspensionId.trim()), heldByAnother),
    "gateway.suspend.resume": ({ suspensionId }) =>
      Effect.map(suspension.resume(suspensionId.trim()), (resumed) => ({ ok: true, status: "running", resumed })),
    "gateway.restart.request": ({ reason = "" }) =>
      Effect.flatMap(lifecycle.requestRestart(plainLine(reason).slice(0, 200) || "a client's request"), (scheduled) =>
        scheduled
          ? Effect.succeed({ ok: true, status: "scheduled" })
          : refuseRestart("This gateway is part of an application, and cannot restart itself.", "Restart that."),
      ),
  };
});
