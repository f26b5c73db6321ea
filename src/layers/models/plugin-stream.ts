import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import { AssistantMessageEventStream } from "../../domain/contract/event-stream.js";
import type { ProviderPlugin } from "../../domain/contract/model-providers.js";
import type { AnswerStream, StreamFn, StreamOptions } from "../../domain/contract/model-stream.js";
import type { Open } from "../../domain/contract/values.js";
import { copyData, getIn } from "../../domain/data.js";
import { type ApiCall, CallFailure, type RawAnswer } from "../../domain/models/call.js";
import { rawAnswerIn, reportedIn } from "../../domain/models/events.js";
import type { ModelError, ModelRequest } from "../../domain/models/model.js";
import type { ProviderRegistration } from "../../domain/models/offers.js";
import { streamModelOf, withStreamModel } from "../../domain/models/providers.js";
import { messageOf } from "../../domain/text.js";
import { ignoreRejection } from "../bridge/plugin-call.js";
import { hostStream } from "./host-stream.js";
import type { ModelParts } from "./parts.js";

/** One request through a plugin's own stream function, or through its wrapper around the host's. */

/** In characters, as the host's own transport has it in bytes. */
const LONGEST_ANSWER = 128 * 1024 * 1024;

export const bringsStream = ({ createStreamFn, wrapStreamFn, wrapSimpleCompletionStreamFn }: ProviderPlugin): boolean =>
  Boolean(createStreamFn ?? wrapStreamFn ?? wrapSimpleCompletionStreamFn);

type Failure = CallFailure | ModelError;

const optionsOf = ({ route, request, credentials }: ApiCall, { thinkingLevel, sessionId }: Open): StreamOptions => ({
  ...copyData(route.params),
  maxTokens: request.maxTokens,
  temperature: request.temperature,
  reasoning: route.model.reasoning && thinkingLevel !== "off" ? thinkingLevel : undefined,
  responseFormat: request.json && (request.json.schema ?? { type: "json_object" }),
  sessionId: sessionId || undefined,
  apiKey: credentials.apiKey,
  headers: { ...credentials.headers },
});

/** No retry mends these. `fetch` fails with a `TypeError` too, but gives it a cause. */
const isBug = (thrown: unknown): boolean =>
  thrown instanceof ReferenceError || (thrown instanceof TypeError && thrown.cause === undefined);

class Relay {
  /** What the host's transport last met. A plugin passes on only its words, and retries need its status and headers. */
  private met: { readonly failure: Failure; readonly words: string } | undefined;
  private usesHost = false;

  constructor(
    private readonly parts: ModelParts,
    private readonly call: ApiCall,
    private readonly runtime: Runtime.Runtime<never>,
    private readonly signal: AbortSignal,
  ) {}

  /** It ends with the request, whatever signal a wrapper passes on. */
  readonly base: StreamFn = (model, context, options = {}) => {
    this.usesHost = true;
    const events = new AssistantMessageEventStream();
    const streaming = hostStream(this.parts, {
      route: withStreamModel(this.call.route, { headers: this.call.credentials.headers, ...model }),
      context,
      options: { ...options, signal: options.signal ? AbortSignal.any([options.signal, this.signal]) : this.signal },
      emit: (event) => events.push(event),
      send: (api, call) => api({ ...call, onBytes: this.call.onBytes }),
      onFailure: (failure, words) => {
        this.met = { failure, words };
      },
    });
    Runtime.runFork(this.runtime)(streaming);
    return events;
  };

  async answer(streamFn: StreamFn, context: Open): Promise<Either.Either<RawAnswer, Failure>> {
    const { call, signal } = this;
    const { systemPrompt, messages, tools } = copyData(call.request);
    const { baseUrl = call.route.model.baseUrl, headers } = call.credentials;
    const model = { ...streamModelOf(call.route), baseUrl, headers: { ...headers } };
    const asked = { systemPrompt, messages: [...messages], tools: tools && [...tools] };
    try {
      const outcome = await this.read(await streamFn(model, asked, { ...optionsOf(call, context), signal }));
      return Either.mapLeft(outcome, (failure) => this.known(failure));
    } catch (thrown) {
      if (isBug(thrown)) throw thrown;
      return Either.left(this.known(reportedIn(thrown, messageOf(thrown))));
    }
  }

  private known(failure: CallFailure): Failure {
    return this.met && failure.detail.includes(this.met.words) ? this.met.failure : failure;
  }

  private async read(stream: AnswerStream): Promise<Either.Either<RawAnswer, CallFailure>> {
    const { call, signal } = this;
    if (typeof stream?.[Symbol.asyncIterator] !== "function") {
      return Either.left(new CallFailure({ kind: "refused", detail: "its plugin's stream function gave no stream" }));
    }
    let last: unknown;
    let length = 0;
    let hasToldText = false;
    for await (const event of stream) {
      if (signal.aborted) return rawAnswerIn(undefined);
      const given = getIn(event, ["delta"]);
      const delta = typeof given === "string" ? given : "";
      length += delta.length;
      if (length > LONGEST_ANSWER) {
        return Either.left(new CallFailure({ kind: "refused", detail: "the answer is longer than 128 MiB" }));
      }
      if (event.type !== "start") call.onBytes("received", this.usesHost ? 0 : delta.length);
      if (delta && event.type === "thinking_delta") call.onDelta("thinking", delta);
      if (delta && event.type === "text_delta") call.onDelta("text", delta);
      hasToldText ||= delta !== "" && event.type === "text_delta";
      if (event.type === "done") last = event.message;
      if (event.type === "error") last = { ...Object(event.error), stopReason: "error" };
      if (last) break;
    }
    const failed = getIn(last, ["stopReason"]) === "error";
    // Wrappers mend the message in `result`, so that has the last word.
    const result = typeof stream.result === "function" ? stream.result() : undefined;
    if (failed) ignoreRejection(result);
    const outcome = rawAnswerIn(failed ? last : ((await result) ?? last));
    if (Either.isRight(outcome) && !hasToldText && !signal.aborted) {
      for (const block of outcome.right.content)
        if (block.type === "text" && block.text) call.onDelta("text", block.text);
    }
    return outcome;
  }
}

/** It has the shape of a wire format, so retries, the watchdog and interruption hold for it as for one. */
export const pluginApi =
  (parts: ModelParts, { owner, args: [hooks] }: ProviderRegistration, context: Open, origin: ModelRequest["origin"]) =>
  (call: ApiCall): Effect.Effect<RawAnswer, Failure> =>
    Effect.flatMap(Effect.runtime<never>(), (runtime) => {
      const ended = new AbortController();
      const relay = new Relay(parts, call, runtime, ended.signal);
      const wrapper = !origin && hooks.wrapSimpleCompletionStreamFn ? "wrapSimpleCompletionStreamFn" : "wrapStreamFn";
      const streaming = parts.plugins.call(owner, { what: `${context.provider}'s stream`, origin }, async () => {
        const inner: StreamFn = (await hooks.createStreamFn?.(context)) ?? relay.base;
        return relay.answer((await hooks[wrapper]?.({ ...context, streamFn: inner })) ?? inner, context);
      });
      return Effect.ensuring(
        Effect.flatten(streaming),
        Effect.sync(() => ended.abort()),
      );
    });
