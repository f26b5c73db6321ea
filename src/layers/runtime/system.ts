import * as Effect from "effect/Effect";
import type { HeartbeatRequest, WakeRuntime } from "../../domain/contract/cron.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { object, optional, string, text } from "../../domain/shape.js";
import { sessionFor } from "../../domain/turns/request.js";
import { Cron } from "../../services/cron/cron.js";
import { SystemEvents } from "../../services/cron/system-events.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { ignoreRejection } from "../bridge/plugin-call.js";
import { checked } from "./arguments.js";
import type { RuntimeUser } from "./user.js";

const eventOptions = object({ sessionKey: text, agentId: optional(string), contextKey: optional(string) });
const heartbeatRequest = object({ reason: optional(string), agentId: optional(string), sessionKey: optional(string) });

/** The members of `api.runtime.system` for system events and heartbeats. */
export const makeWakeRuntime: Effect.Effect<
  (user: RuntimeUser) => WakeRuntime,
  never,
  HostConfig | RunningHost | SystemEvents
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const host = yield* RunningHost;
  const systemEvents = yield* SystemEvents;

  const enqueueSystemEvent: WakeRuntime["enqueueSystemEvent"] = (given, options) =>
    host.callSync(
      Effect.gen(function* () {
        yield* checked("text", string, given);
        yield* checked("options", eventOptions, options);
        const { sessionKey } = yield* sessionFor(config.roster, options);
        const { contextKey, replace } = options;
        return yield* systemEvents.enqueue({ sessionKey, text: given, contextKey: contextKey ?? undefined, replace });
      }),
    );

  const heartbeat = <A>(request: HeartbeatRequest, use: (cron: Cron["Type"]) => Effect.Effect<A, Problem>) =>
    Effect.zipRight(checked("options", heartbeatRequest, request), Effect.flatMap(Cron, use));

  return ({ warn }) => {
    const requestHeartbeat: WakeRuntime["requestHeartbeat"] = (request = {}) => {
      const refused = ({ code, message, fix }: Problem) =>
        Effect.sync(() => warn({ code, fix, message: `No heartbeat was requested: ${message}` }));
      ignoreRejection(
        host.call(
          Effect.catchAll(
            heartbeat(request, (cron) => cron.requestHeartbeat(request)),
            refused,
          ),
        ),
      );
    };
    return {
      enqueueSystemEvent,
      requestHeartbeat,
      requestHeartbeatNow: requestHeartbeat,
      runHeartbeatOnce: (request = {}) => host.call(heartbeat(request, (cron) => cron.runHeartbeat(request))),
    };
  };
});
