/** Wrappers that change an answer, where the others change the request. */
import { AssistantMessageEventStream } from "../../../../../domain/contract/event-stream.js";
import type { AssistantMessage } from "../../../../../domain/contract/messages.js";
import type { AssistantMessageEvent, StreamModel } from "../../../../../domain/contract/model-stream.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { failedAnswer } from "../../llm/calls.js";
import type { StreamFn } from "../types.js";

/** Calls `stream`, and hands on what `change` makes of each event. A failure becomes an `error` event. */
export const relay = (
  stream: StreamFn,
  [model, context, options]: Parameters<StreamFn>,
  change: (event: AssistantMessageEvent) => AssistantMessageEvent[],
): AssistantMessageEventStream => {
  const output = new AssistantMessageEventStream();
  const take = (event: AssistantMessageEvent): void => {
    for (const changed of change(event)) output.push(changed);
  };
  const run = async (): Promise<void> => {
    const source = await stream(model, context, options);
    let isOver = false;
    for await (const event of source) {
      take(event);
      isOver = event.type === "done" || event.type === "error";
    }
    if (!isOver) take(lastEventOf(await source.result()));
  };
  run().catch((thrown) => take(lastEventOf(failedAnswer(model as StreamModel, thrown, options?.signal))));
  return output;
};

export const lastEventOf = (message: AssistantMessage): AssistantMessageEvent => {
  const reason = message.stopReason;
  return reason === "error" || reason === "aborted"
    ? { type: "error", reason, error: message }
    : { type: "done", reason, message };
};

const withThinkingAsText = (message: AssistantMessage): AssistantMessage => {
  const saysSomething = message.content.some((block) =>
    block.type === "text" ? block.text.trim() : block.type === "toolCall",
  );
  if (saysSomething || message.stopReason === "toolUse") return message;
  const content = message.content.map((block) =>
    block.type === "thinking" && block.thinking.trim() ? { type: "text" as const, text: block.thinking } : block,
  );
  return { ...message, content };
};

/** For a server that sometimes puts the whole answer where the thinking goes. */
export const createThinkingOnlyFinalTextWrapper = (params: {
  baseStreamFn: StreamFn | undefined;
  shouldPatchModel(model: Open): boolean;
}): StreamFn | undefined => {
  const { baseStreamFn: stream } = params;
  const change = (event: AssistantMessageEvent): AssistantMessageEvent[] => [
    event.type === "done" ? lastEventOf(withThinkingAsText(event.message)) : event,
  ];
  return stream && ((...call) => (params.shouldPatchModel(call[0]) ? relay(stream, call, change) : stream(...call)));
};

/** Holds events back until it is known whether they count. */
export const createDeferredEventBuffer = <Event>(
  sink: { push(event: Event): void },
  onBufferedEvent?: () => void,
): { push(event: Event): void; flush(): void; discard(): void } => {
  const held: Event[] = [];
  return {
    push(event) {
      held.push(event);
      onBufferedEvent?.();
    },
    flush() {
      for (const event of held.splice(0)) sink.push(event);
    },
    discard: () => void held.splice(0),
  };
};

const ACTIVITY = "llm-request-activity";

/** Says that a request is alive while it has nothing to show, to whoever listens on its signal. */
export const notifyLlmRequestActivity = (signal: AbortSignal | undefined): void =>
  void signal?.dispatchEvent(new Event(ACTIVITY));

export const onLlmRequestActivity = (signal: AbortSignal, listener: () => void): (() => void) => {
  signal.addEventListener(ACTIVITY, listener);
  return () => signal.removeEventListener(ACTIVITY, listener);
};
