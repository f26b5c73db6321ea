import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { RunContextAccess } from "../../domain/contract/sessions.js";
import { copyData } from "../../domain/data.js";
import { labelOf } from "../../domain/registrations/judge.js";
import { registered } from "../../domain/registrations/registry.js";
import { sanitised } from "../../domain/sessions/agent-events.js";
import { type AgentEvent, endsRun } from "../../domain/turns/events.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { RunContexts } from "../../services/turns/run-contexts.js";
import { within } from "../bridge/deadline.js";
import { tell } from "../bridge/listener.js";

const LAST_WORDS_MS = 5_000;

/** Takes agent events to plugins' subscriptions, and clears a run's context once they have dealt with its end. */
export const subscriptionsLayer: Layer.Layer<never, never, Activity | AgentEvents | Plugins | Reporter | RunContexts> =
  Layer.effectDiscard(
    Effect.gen(function* () {
      const activity = yield* Activity;
      const contexts = yield* RunContexts;
      const plugins = yield* Plugins;
      const reporter = yield* Reporter;
      /** The run of each handler that has not finished. */
      const underWay = new Map<Promise<unknown>, string>();

      const accessFor = (pluginId: string, runId: string): RunContextAccess => {
        const own = contexts.of(pluginId);
        return {
          getRunContext: (namespace) => own.getRunContext({ runId, namespace }),
          setRunContext: (namespace, value) => void own.setRunContext({ runId, namespace, value }),
          clearRunContext: (namespace) => own.clearRunContext({ runId, namespace }),
        };
      };

      const deliver = (event: AgentEvent): void => {
        let clean: AgentEvent | undefined;
        const subscriptions = registered(plugins.current().registry, "registerAgentEventSubscription");
        for (const { owner, method, names, args } of subscriptions) {
          const [subscription] = args;
          const handling = tell(reporter, owner, labelOf(method, names), () => {
            if (subscription.streams?.length && !subscription.streams.includes(event.stream)) return undefined;
            clean ??= sanitised(event, reporter.redact);
            return subscription.handle({ ...copyData(clean) }, accessFor(owner.id, event.runId));
          });
          if (!handling) continue;
          underWay.set(handling, event.runId);
          void handling.then(() => underWay.delete(handling));
        }
      };

      const close = (runId: string): void => {
        const handlers = [...underWay].flatMap(([handling, run]) => (run === runId ? [handling] : []));
        if (handlers.length === 0) return void contexts.close(runId);
        for (const handling of handlers) underWay.delete(handling);
        const finished = Effect.promise(() => Promise.all(handlers));
        activity.background(Effect.map(within(LAST_WORDS_MS, finished), () => contexts.close(runId)));
      };

      (yield* AgentEvents).subscribe((event) => {
        if (event.stream === "lifecycle" && event.data.phase === "start") contexts.open(event.runId);
        deliver(event);
        if (endsRun(event)) close(event.runId);
      });
    }),
  );
