import { AssistantMessageEventStream } from "../../../../domain/contract/event-stream.js";
import type { AssistantMessage } from "../../../../domain/contract/messages.js";
import type { StreamContext, StreamModel, StreamOptions } from "../../../../domain/contract/model-stream.js";
import { requireHost } from "../require-host.js";

/** Callers read a failure from the message, and expect no rejection. */
export const failedAnswer = (model: StreamModel, thrown: unknown, signal?: AbortSignal): AssistantMessage => {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return {
    role: "assistant",
    content: [],
    api: model?.api,
    provider: model?.provider,
    model: model?.id,
    usage: { ...none, totalTokens: 0, cost: { ...none, total: 0 } },
    stopReason: signal?.aborted ? "aborted" : "error",
    errorMessage: thrown instanceof Error ? thrown.message : String(thrown),
    timestamp: Date.now(),
  };
};

/** One request to `model.baseUrl`, in the host's wire format for `model.api`. No provider's hooks run. */
export const streamSimple = (
  model: StreamModel,
  context: StreamContext,
  options?: StreamOptions,
): AssistantMessageEventStream => {
  const events = new AssistantMessageEventStream();
  requireHost("streamSimple")
    .models.stream(model, context, options ?? {}, (event) => events.push(event))
    .catch((thrown) => events.push({ type: "error", reason: "error", error: failedAnswer(model, thrown) }));
  return events;
};

/** It takes the thinking level under OpenAI's name too. */
export const stream: typeof streamSimple = (model, context, options) =>
  streamSimple(model, context, { ...options, reasoning: options?.reasoning ?? options?.reasoningEffort });

export const completeSimple = async (...args: Parameters<typeof streamSimple>): Promise<AssistantMessage> =>
  streamSimple(...args).result();

export const complete: typeof completeSimple = async (...args) => stream(...args).result();
