import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import type { Settings } from "../../domain/config/settings.js";
import { lowered } from "../../domain/data.js";
import { agentNamed } from "../../domain/models/choice.js";
import { jsonOf } from "../../domain/models/completion.js";
import type { Model, ModelError } from "../../domain/models/model.js";
import { routeOf, streamModelOf } from "../../domain/models/providers.js";
import { fittedMessages } from "../../domain/models/request.js";
import type { Models, SdkCalls } from "../../services/turns/models.js";
import { onBehalfOf } from "../bridge/host-work.js";
import type { Target } from "./asking.js";
import { attempt } from "./attempt.js";
import { hostStream } from "./host-stream.js";
import type { ModelParts } from "./parts.js";

interface Caller extends Pick<Models["Type"], "resolve" | "complete"> {
  readonly targetOf: (model: Model) => Effect.Effect<Target, ModelError>;
}

const NO_CONFIG = {} as Settings;

export const makeSdkCalls = (parts: ModelParts, caller: Caller): SdkCalls => {
  const { auth, config, scope } = parts;
  /** So that a prepared model is called as its agent, wherever its holder has had it point since. */
  const prepared = new WeakMap<object, Model>();

  return {
    stream: Effect.fnUntraced(function* (model, context, options, emit) {
      const offer = { authHeader: model.authHeader, models: [model] };
      const route = yield* routeOf(NO_CONFIG, lowered(model.provider), model.id, { offer });
      const apiKey = options.apiKey ?? (yield* auth.find(route.provider.id))?.apiKey;
      const streaming = hostStream(parts, {
        route,
        context: { ...context, messages: fittedMessages(context.messages, route) },
        options: { ...options, apiKey },
        emit,
        send: (api, call) => attempt(api, call, undefined),
      });
      yield* onBehalfOf(scope, streaming);
    }),

    prepare: Effect.fnUntraced(function* (choice) {
      const agentId = yield* agentNamed(config.roster, choice.agentId);
      const [found] = yield* caller.resolve({ ...choice, agentId });
      const { route } = yield* caller.targetOf(found);
      const model = streamModelOf(route);
      prepared.set(model, found);
      return {
        selection: { provider: found.provider, modelId: found.id, agentDir: config.foldersOf(agentId).agentDir },
        model: Object.assign(model, { headers: { ...(yield* auth.credentialsOf(route, agentId)).headers } }),
        auth: yield* auth.authOf(route.provider, { agentId }),
      };
    }),

    complete: Effect.fnUntraced(function* (model, context, options) {
      const choice = { agentId: config.roster.defaultId, provider: model.provider, model: model.id };
      const known = prepared.get(model) ?? (yield* caller.resolve(choice))[0];
      const { maxTokens, temperature, reasoning: thinking, responseFormat } = options;
      const { systemPrompt, messages, tools } = context;
      const request = { systemPrompt, messages, tools, maxTokens, temperature, thinking, json: jsonOf(responseFormat) };
      // In the host's scope, so that closing ends it.
      const fiber = yield* Effect.forkIn(caller.complete([known], request), scope);
      return yield* Effect.onInterrupt(Fiber.join(fiber), () => Fiber.interrupt(fiber));
    }),
  };
};
