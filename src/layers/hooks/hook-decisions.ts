import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { HookContext, HookEvent, PluginHookName } from "../../domain/contract/hooks.js";
import { matchesTool } from "../../domain/hooks/eligibility.js";
import { handlersOf } from "../../domain/hooks/handlers.js";
import type { Handler } from "../../domain/hooks/rule.js";
import { canonicalHookName, hooks } from "../../domain/hooks/table.js";
import { middlewareRule, trustedPolicyRule } from "../../domain/hooks/tool-gates.js";
import { perRegistry } from "../../domain/registrations/registry.js";
import { fitToLimits } from "../../domain/tools/result.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import type { RunningHost } from "../../services/host/running-host.js";
import { Telemetry } from "../../services/host/telemetry.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Plugins } from "../../services/plugins/plugins.js";
import type { SessionStore } from "../../services/sessions/session-store.js";
import { type LoopServices, runHandlers } from "../bridge/handler-loop.js";
import { makeWithSessionState } from "./policy-state.js";

export const hookDecisionsLayer: Layer.Layer<
  HookDecisions,
  never,
  Activity | Plugins | Reporter | RunningHost | SessionStore | Telemetry
> = Layer.effect(
  HookDecisions,
  Effect.gen(function* () {
    const plugins = yield* Plugins;
    const { incident, redact } = yield* Reporter;
    const activity = yield* Activity;
    const { probe, carry } = yield* Telemetry;
    const forHooks: LoopServices = { activity, incident, redact, probe, kind: "hook", hasStopped: plugins.hasStopped };
    const forPolicies: LoopServices = { ...forHooks, kind: "policy" };
    const forMiddleware: LoopServices = { ...forHooks, kind: "middleware" };
    const withSessionState = yield* makeWithSessionState;
    const indexed = perRegistry((registry) => {
      const handlers = handlersOf(registry);
      return { ...handlers, policies: handlers.policies.map(withSessionState) };
    });
    const live = () => indexed(plugins.current().registry);

    const handlersFor = <Name extends PluginHookName>(name: Name) =>
      (live().hooks.get(canonicalHookName(name)) ?? []) as ReadonlyArray<Handler<HookEvent<Name>, HookContext<Name>>>;

    const has = (name: PluginHookName): boolean => handlersFor(name).length > 0;

    const run: HookDecisions["Type"]["run"] = (name, event, context, options) =>
      Effect.flatMap(plugins.ensure({ for: "hooks" }), () => {
        const only = options?.pluginId;
        const handlers =
          only === undefined ? handlersFor(name) : handlersFor(name).filter(({ owner }) => owner.id === only);
        const pause = plugins.pauseFor(handlers);
        if (pause) return Effect.zipRight(pause, run(name, event, context, options));
        return runHandlers(hooks[name], handlers, event, context, forHooks, options?.witness?.(handlers, event));
      });

    const decisions: HookDecisions["Type"] = {
      run,
      explain: (name, event, context) =>
        Effect.flatMap(
          Effect.promise(() => import("./trace.js")),
          ({ explainHook }) =>
            explainHook(hooks[name], event, context, redact, (witness) => run(name, event, context, { witness })),
        ),
      has,
      notify: (name, event, context) => {
        const handlers = handlersFor(name);
        if (handlers.length === 0) return;
        const pause = plugins.pauseFor(handlers, true);
        const fired = run(name, event, context);
        activity.background(carry(pause ? Effect.zipRight(pause, fired) : fired));
      },
      policies: (event, context, witness) =>
        Effect.suspend(() => {
          const { policies } = live();
          const pause = plugins.pauseFor(policies);
          if (pause) return Effect.zipRight(pause, decisions.policies(event, context, witness));
          return runHandlers(trustedPolicyRule, policies, event, context, forPolicies, witness?.(policies, event));
        }),
      middleware: (event, context, witness) =>
        Effect.suspend(() => {
          const all = live().middleware[context.runtime];
          const handlers = all.filter(({ options = {} }) => matchesTool(options, event));
          const pause = plugins.pauseFor(handlers);
          if (pause) return Effect.zipRight(pause, decisions.middleware(event, context, witness));
          const hear = witness?.(all, event);
          if (handlers.length === 0) return Effect.succeed(event.result);
          const result = fitToLimits(event.result);
          return Effect.map(
            runHandlers(middlewareRule, handlers, { ...event, result }, context, forMiddleware, hear),
            (decision) => decision.result?.result ?? result,
          );
        }),
    };
    return decisions;
  }),
);
