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

    const has = (name: InternalEvent): boolean => listeners(name).length > 0;

    /** The listeners are found in the step that calls the first, since a reload waits only for runs that have begun. */
    const run = (name: InternalEvent, event: InternalHookEvent): Effect.Effect<void> =>
      Effect.suspend(() => {
        const loop = name.startsWith("gateway:") ? ofGateway : ofWork;
        const handlers = listeners(name).map(handlerFor(name));
        const pause = loop === ofWork && plugins.pauseFor(handlers);
        if (pause) return Effect.zipRight(pause, run(name, event));
        return Effect.ignore(runHandlers({ run: "sequence", failure: "open" }, handlers, event, {}, loop));
      });

    return {
      has,
      send: Effect.fnUntraced(function* (name, context, sessionKey = name) {
        const timestamp = new Date(clock.unsafeCurrentTimeMillis());
        const event: InternalHookEvent = { ...partsOf(name), sessionKey, timestamp, messages: [], context };
        const { waitMs } = internalEvents[name];
        if (has(name)) yield* waitMs === undefined ? run(name, event) : within(waitMs, run(name, event));
        return { context: event.context, messages: event.messages.filter(isText) };
      }),
    };
  }),
);
