import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { InternalHookEvent } from "../../domain/contract/hooks.js";
import { isText } from "../../domain/data.js";
import { type InternalEvent, internalEvents, listenersTo, partsOf } from "../../domain/hooks/internal.js";
import type { Handler } from "../../domain/hooks/rule.js";
import { labelOf } from "../../domain/registrations/judge.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Telemetry } from "../../services/host/telemetry.js";
import { InternalHooks } from "../../services/plugins/internal-hooks.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { within } from "../bridge/deadline.js";
import { type LoopServices, runHandlers } from "../bridge/handler-loop.js";

export const internalHooksLayer: Layer.Layer<
  InternalHooks,
  never,
  Activity | HostConfig | Plugins | Reporter | Telemetry
> = Layer.effect(
  InternalHooks,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const plugins = yield* Plugins;
    const { incident, redact } = yield* Reporter;
    const { probe } = yield* Telemetry;
    // A listener to the gateway's own life may run for as long as that, so no reload waits for one.
    const ofGateway: LoopServices = { activity: yield* Activity, incident, redact, probe, kind: "hook" };
    const ofWork: LoopServices = { ...ofGateway, hasStopped: plugins.hasStopped };
    const clock = yield* Effect.clock;

    const listeners = (name: InternalEvent): ReadonlyArray<Registration<"registerHook">> =>
      config.settings.hooks?.internal?.enabled === false
        ? []
        : listenersTo(name, registered(plugins.current().registry, "registerHook"));

    /** Each listener has a context of its own, for its `pluginConfig`. What it changes there is handed on. */
    const handlerFor =
      (name: InternalEvent) =>
      ({ owner, names, args: [, listener] }: Registration<"registerHook">): Handler<InternalHookEvent, object> => ({
        owner,
        label: labelOf("registerHook", names),
        timeoutMs: undefined,
        timedAs: name,
        call: async (shared) => {
          const outcome = plugins.current().outcomes.get(owner.id);
          const pluginConfig = outcome?.status === "loaded" ? outcome.pluginConfig : undefined;
          const event = { ...shared, context: { ...shared.context, pluginConfig } };
          await (name.startsWith("gateway:") ? owner.launch : owner.enter)(() => listener(event));
          shared.context = { ...event.context, pluginConfig: undefined };
        },
      });

    return {
      has: (name) => listeners(name).length > 0,
      send: Effect.fnUntraced(function* (name, context, sessionKey = name) {
        const loop = name.startsWith("gateway:") ? ofGateway : ofWork;
        const pause = loop === ofWork && plugins.pauseFor(listeners(name));
        if (pause) yield* pause;
        const handlers = listeners(name).map(handlerFor(name));
        const timestamp = new Date(clock.unsafeCurrentTimeMillis());
        const event: InternalHookEvent = { ...partsOf(name), sessionKey, timestamp, messages: [], context };
        const sent = Effect.ignore(runHandlers({ run: "sequence", failure: "open" }, handlers, event, {}, loop));
        const { waitMs } = internalEvents[name];
        if (handlers.length > 0) yield* waitMs === undefined ? sent : within(waitMs, sent);
        return { context: event.context, messages: event.messages.filter(isText) };
      }),
    };
  }),
);
