import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Scope from "effect/Scope";
import { chosenRefs, refOf } from "../../domain/models/choice.js";
import { type CallObserver, type Model, ModelError, type ModelRef } from "../../domain/models/model.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { ModelApis } from "../../services/ports/model-apis.js";
import { ModelAuth } from "../../services/turns/model-auth.js";
import type { Models } from "../../services/turns/models.js";
import { ask, type Listener, type Target, warn } from "./asking.js";
import { Catalogs } from "./catalogs.js";
import type { ModelParts } from "./parts.js";
import { type AccessNeeds, PluginAccess } from "./plugin-access.js";
import { Routing } from "./routing.js";
import { makeSdkCalls } from "./sdk-calls.js";

export type CallerNeeds = AccessNeeds | ModelApis | ModelAuth | Reporter;

const listenerOf = ({ onRequest, onDelta }: CallObserver): Listener => {
  let heard = false;
  return {
    onRequest,
    hasHeardText: () => heard,
    onDelta: (kind, delta) => {
      heard ||= kind === "text" && onDelta !== undefined;
      onDelta?.(kind, delta);
    },
  };
};

/** The first model's failure leads, since that is the one to mend. */
const together = (first: ModelError, next: ModelError): ModelError =>
  new ModelError({ ...first, message: `${first.message} Then: ${next.message}` });

export const makeCaller = (services: Context.Context<CallerNeeds | Scope.Scope>): Models["Type"] => {
  const parts: ModelParts = {
    apis: Context.get(services, ModelApis),
    auth: Context.get(services, ModelAuth),
    config: Context.get(services, HostConfig),
    plugins: new PluginAccess(services),
    reporter: Context.get(services, Reporter),
    scope: Context.get(services, Scope.Scope),
  };
  const { auth, config, plugins } = parts;
  const catalogs = new Catalogs(parts);
  const routing = new Routing(parts, catalogs);

  /** A turn keeps the routes that it began with, so a reload never sends a new key to an old address. */
  const targets = new WeakMap<ModelRef, Target>();
  const find = (ref: ModelRef, agentId: string): Effect.Effect<Target, ModelError> =>
    Effect.map(routing.route(ref, agentId), (found) => {
      const cap = config.settings.agents?.defaults?.contextTokens ?? Number.POSITIVE_INFINITY;
      const route = { ...found, model: { ...found.model, contextWindow: Math.min(found.model.contextWindow, cap) } };
      const target = { route, agentId };
      targets.set(route.model, target);
      return target;
    });

  /** A route whose plugin has been replaced is found anew, whole. */
  const targetOf = (model: Model): Effect.Effect<Target, ModelError> => {
    const kept = targets.get(model);
    const plugin = kept?.route.provider.plugin;
    if (kept && (!plugin || plugins.isCurrent(plugin))) return Effect.succeed(kept);
    return find(model, kept?.agentId ?? config.roster.defaultId);
  };

  const resolve: Models["Type"]["resolve"] = Effect.fnUntraced(function* (choice) {
    const manifests = plugins.enabled().map(({ manifest }) => manifest);
    const refs = yield* chosenRefs(config.settings, choice, manifests);
    const found = yield* Effect.forEach(refs, (ref) => Effect.either(find(ref, choice.agentId)));
    const [first, ...others] = found.flatMap((target) => (Either.isRight(target) ? target.right.route.model : []));
    if (!first) return [(yield* found[0]).route.model] as const;
    for (const target of found) if (Either.isLeft(target)) warn(parts, target.left, "That model is passed over.");
    return [first, ...others] as const;
  });

  const complete: Models["Type"]["complete"] = Effect.fnUntraced(function* (chain, request, observer = {}) {
    const [primary, ...fallbacks] = chain;
    const listener = listenerOf(observer);
    const asking = (model: Model) =>
      Effect.either(Effect.flatMap(targetOf(model), (target) => ask(parts, target, request, listener)));
    let outcome = yield* asking(primary);
    for (const model of fallbacks) {
      if (Either.isRight(outcome) || outcome.left.code === "model_context_full" || listener.hasHeardText()) break;
      const earlier = outcome.left;
      warn(parts, earlier, `Falling back to ${refOf(model)}.`);
      outcome = Either.mapLeft(yield* asking(model), (error) =>
        error.code === "model_context_full" ? error : together(earlier, error),
      );
    }
    return yield* outcome;
  });

  return {
    resolve,
    complete,
    authOf: (name) => Effect.flatMap(routing.provider(name), (provider) => auth.authOf(provider)),
    list: (query) =>
      Effect.flatMap(
        Effect.promise(() => import("./listing.js")),
        ({ list }) => list(parts, catalogs, query),
      ),
    sdk: Effect.succeed(makeSdkCalls(parts, { resolve, complete, targetOf })),
  };
};
