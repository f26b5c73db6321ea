import * as Cause from "effect/Cause";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { AssistantMessageEvent, StreamContext, StreamOptions } from "../../domain/contract/model-stream.js";
import { childrenOf, formatPath, isText } from "../../domain/data.js";
import { answerOf } from "../../domain/models/answer.js";
import { type ApiCall, CallFailure, type RawAnswer } from "../../domain/models/call.js";
import { refOf } from "../../domain/models/choice.js";
import { jsonOf } from "../../domain/models/completion.js";
import { Params, usablePart } from "../../domain/models/config.js";
import { Narrator, wordingOf } from "../../domain/models/events.js";
import { ModelError } from "../../domain/models/model.js";
import { type Route, streamModelOf } from "../../domain/models/providers.js";
import { fittedRequest } from "../../domain/models/request.js";
import { messageOf } from "../../domain/text.js";
import type { ModelApi } from "../../services/ports/model-apis.js";
import type { ModelParts } from "./parts.js";

/** The host's own wire formats, as the stream function that plugins wrap and call. */

export const wireApi = ({ apis }: ModelParts, { model, provider }: Route): Effect.Effect<ModelApi, ModelError> =>
  apis.get(model.api) ??
  new ModelError({
    code: "model_api_unsupported",
    message: `${refOf(model)} has the api "${model.api}", which Chela lacks.`,
    fix: `Set ${formatPath(provider.path)}.api to one of: ${[...apis.keys()].join(", ")}.`,
  });

interface StreamCall {
  readonly route: Route;
  /** Its messages have been fitted. */
  readonly context: StreamContext;
  readonly options: StreamOptions;
  readonly emit: (event: AssistantMessageEvent) => void;
  readonly send: (api: ModelApi, call: Omit<ApiCall, "onBytes">) => Effect.Effect<RawAnswer, CallFailure>;
  /** Told of a failure as the host knows it, and of the words that the stream has for it. */
  readonly onFailure?: (failure: CallFailure | ModelError, words: string) => void;
}

const callOf = ({ route: usual, context, options }: StreamCall, onDelta: ApiCall["onDelta"]) => {
  const { topP, cacheRetention, maxTokens, temperature, reasoning: thinking, onPayload, onResponse } = options;
  const route = { ...usual, params: { ...usual.params, ...usablePart(Params, { topP, cacheRetention }) } };
  const settings = { maxTokens, temperature, thinking, json: jsonOf(options.responseFormat) };
  const headers = childrenOf({ ...route.headers, ...options.headers }).flatMap(([name, value]) =>
    typeof value === "string" ? [[String(name).toLowerCase(), value]] : [],
  );
  return {
    route,
    credentials: { apiKey: isText(options.apiKey) ? options.apiKey : undefined, headers: Object.fromEntries(headers) },
    request: { ...fittedRequest({ ...context, ...settings, messages: [] }, route), messages: context.messages },
    onDelta,
    onPayload: onPayload && ((body) => onPayload(body, streamModelOf(route))),
    onResponse: onResponse && ((response) => onResponse(response, streamModelOf(route))),
  } satisfies Omit<ApiCall, "onBytes">;
};

const aborting = (signal: AbortSignal | undefined): Effect.Effect<never> =>
  Effect.async((resume) => {
    const stop = (): void => resume(Effect.interrupt);
    if (signal?.aborted) return stop();
    signal?.addEventListener("abort", stop, { once: true });
    return Effect.sync(() => signal?.removeEventListener("abort", stop));
  });

/** One request, told as events. The last is always `done` or `error`, also if this is interrupted. */
export const hostStream = (parts: ModelParts, call: StreamCall): Effect.Effect<void> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const { route, context, options } = call;
    if (isText(options.apiKey)) parts.reporter.conceal(options.apiKey);
    const narrator = new Narrator(route.model, now, call.emit);
    const answering = Effect.flatMap(wireApi(parts, route), (api) => call.send(api, callOf(call, narrator.delta))).pipe(
      Effect.map((raw) => narrator.done(answerOf(raw, route.model, context.messages, now))),
    );
    const fail = (thrown: unknown): void => {
      const isKnown = thrown instanceof CallFailure || thrown instanceof ModelError;
      const failure = isKnown ? thrown : new CallFailure({ kind: "refused", detail: messageOf(thrown) });
      const words = parts.reporter.redact(failure instanceof CallFailure ? wordingOf(failure) : failure.message);
      call.onFailure?.(failure, words);
      narrator.fail("error", words);
    };
    return Effect.raceFirst(aborting(options.signal), answering).pipe(
      Effect.onError((cause) =>
        Effect.sync(() =>
          Cause.isInterruptedOnly(cause)
            ? narrator.fail("aborted", "The request was aborted.")
            : fail(Cause.squash(cause)),
        ),
      ),
      Effect.catchAllCause(() => Effect.void),
    );
  });
