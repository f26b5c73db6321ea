import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Random from "effect/Random";
import type { AssistantMessage } from "../../domain/contract/messages.js";
import { formatPath } from "../../domain/data.js";
import { answerOf } from "../../domain/models/answer.js";
import type { ApiCall } from "../../domain/models/call.js";
import { chosenRefs, type ModelRef, refOf } from "../../domain/models/choice.js";
import { errorOf } from "../../domain/models/failures.js";
import { type CallObserver, type Model, ModelError, type ModelRequest } from "../../domain/models/model.js";
import { providerOf, type Route, routeOf } from "../../domain/models/providers.js";
import { fittedRequest } from "../../domain/models/request.js";
import { askedWaitMs, DEFAULT_RETRIES, retryWaitMs } from "../../domain/models/retry.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { type ModelApi, ModelApis } from "../../services/ports/model-apis.js";
import { ModelAuth } from "../../services/turns/model-auth.js";
import type { Models } from "../../services/turns/models.js";
import { attempt } from "./attempt.js";

export type CallerNeeds = HostConfig | ModelApis | ModelAuth | Reporter;

/** What the requests for one answer share. */
interface Listener extends Pick<CallObserver, "onRequest">, Pick<ApiCall, "onDelta"> {
  readonly hasHeardText: () => boolean;
}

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

export const makeCaller = (services: Context.Context<CallerNeeds>): Models["Type"] => {
  const apis = Context.get(services, ModelApis);
  const config = Context.get(services, HostConfig);
  const reporter = Context.get(services, Reporter);
  const auth = Context.get(services, ModelAuth);

  /** A turn keeps the routes that it began with, so a reload never sends a new key to an old address. */
  const routes = new WeakMap<Model, Route>();
  const find = ({ provider, id }: ModelRef): Either.Either<Route, ModelError> =>
    Either.map(routeOf(config.settings, provider, id), (route) => {
      routes.set(route.model, route);
      return route;
    });

  const apiOf = ({ model, provider }: Route): Effect.Effect<ModelApi, ModelError> =>
    apis.get(model.api) ??
    new ModelError({
      code: "model_api_unsupported",
      message: `${refOf(model)} has the api "${model.api}", which Chela lacks.`,
      fix: `Set ${formatPath(provider.path)}.api to one of: ${[...apis.keys()].join(", ")}.`,
    });

  const warn = ({ code, message, fix }: ModelError, sequel: string): void =>
    reporter.incident({ level: "warn", code, message: `${message} ${sequel}`, fix });

  const ask = (model: Model, asked: ModelRequest, listener: Listener): Effect.Effect<AssistantMessage, ModelError> =>
    Effect.gen(function* () {
      const route = routes.get(model) ?? (yield* find(model));
      const api = yield* apiOf(route);
      const credentials = yield* auth.credentialsOf(route);
      const call = { route, credentials, request: fittedRequest(asked, route), onDelta: listener.onDelta };
      for (let retried = 0; ; retried++) {
        const outcome = yield* Effect.either(attempt(api, call, listener.onRequest));
        const now = yield* Clock.currentTimeMillis;
        if (Either.isRight(outcome)) return answerOf(outcome.right, route.model, asked.messages, now);
        const error = errorOf(route, outcome.left, reporter.redact, askedWaitMs(outcome.left.headers, now));
        if (error.code === "model_auth_failed") yield* auth.refused(route);
        const wait = retryWaitMs(outcome.left, retried, now, yield* Random.next);
        const isSpent = retried >= (route.provider.maxRetries ?? DEFAULT_RETRIES);
        if (wait === undefined || isSpent || listener.hasHeardText()) return yield* error;
        warn(error, `Trying again in ${wait} ms.`);
        if (wait > 0) yield* Effect.sleep(wait);
      }
    });

  return {
    resolve: (choice) =>
      Effect.gen(function* () {
        const refs = yield* chosenRefs(config.settings, choice);
        const found = refs.map(find);
        const [first, ...others] = found.flatMap((route) => (Either.isRight(route) ? route.right.model : []));
        if (!first) return [(yield* find(refs[0])).model];
        for (const route of found) if (Either.isLeft(route)) warn(route.left, "That model is passed over.");
        return [first, ...others];
      }),

    authOf: (name) => Effect.suspend(() => Effect.flatMap(providerOf(config.settings, name), auth.authOf)),

    complete: ([primary, ...fallbacks], request, observer = {}) =>
      Effect.gen(function* () {
        const listener = listenerOf(observer);
        let outcome = yield* Effect.either(ask(primary, request, listener));
        for (const model of fallbacks) {
          if (Either.isRight(outcome) || outcome.left.code === "model_context_full" || listener.hasHeardText()) break;
          const earlier = outcome.left;
          warn(earlier, `Falling back to ${refOf(model)}.`);
          outcome = Either.mapLeft(yield* Effect.either(ask(model, request, listener)), (error) =>
            error.code === "model_context_full" ? error : together(earlier, error),
          );
        }
        return yield* outcome;
      }),
  };
};
