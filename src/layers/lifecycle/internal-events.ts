import * as Effect from "effect/Effect";
import type { InternalHookEvent } from "../../domain/contract/hooks.js";
import { type InternalEvent, internalEvents, listenersTo, partsOf } from "../../domain/hooks/internal.js";
import type { Handler } from "../../domain/hooks/rule.js";
import { labelOf } from "../../domain/registrations/judge.js";
import { registered } from "../../domain/registrations/registry.js";
import { Activity } from "../../services/activity.js";
import { HostConfig } from "../../services/host-config.js";
import { Plugins } from "../../services/plugins.js";
import { Reporter } from "../../services/reporter.js";
import { Telemetry } from "../../services/telemetry.js";
import { within } from "../bridge/deadline.js";
import { type LoopServices, runHandlers } from "../bridge/handler-loop.js";

export type InternalEventNeeds = Activity | HostConfig | Plugins | Reporter | Telemetry;

/** Sends an event to the listeners of `api.registerHook`, one at a time. Their faults are logged, and their answers dropped. */
export const makeInternalEvents: Effect.Effect<
  (name: InternalEvent, context: Record<string, unknown>) => Effect.Effect<void>,
  never,
  InternalEventNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const { incident, redact } = yield* Reporter;
  const { probe } = yield* Telemetry;
  const loop: LoopServices = { activity: yield* Activity, incident, redact, probe, kind: "hook" };
  const clock = yield* Effect.clock;

  return (name, context) =>
    Effect.suspend(() => {
      const { registry, outcomes } = plugins.current();
      const listeners = listenersTo(name, registered(registry, "registerHook"));
      if (listeners.length === 0 || config.settings.hooks?.internal?.enabled === false) return Effect.void;
      const handlers = listeners.map(({ owner, names, args: [, listener] }): Handler<InternalHookEvent, object> => {
        const outcome = outcomes.get(owner.id);
        const pluginConfig = outcome?.status === "loaded" ? outcome.pluginConfig : undefined;
        return {
          owner,
          label: labelOf("registerHook", names),
          timeoutMs: undefined,
          timedAs: name,
          call: (event) => owner.launch(() => listener({ ...event, context: { ...event.context, pluginConfig } })),
        };
      });
      const timestamp = new Date(clock.unsafeCurrentTimeMillis());
      const event = { ...partsOf(name), sessionKey: name, timestamp, messages: [], context };
      const sent = Effect.ignore(runHandlers({ run: "sequence", failure: "open" }, handlers, event, {}, loop));
      const { waitMs } = internalEvents[name];
      return waitMs === undefined ? sent : Effect.asVoid(within(waitMs, sent));
    });
});
