import * as Either from "effect/Either";
import type { AssistantMessage } from "../contract/messages.js";
import type { AssistantMessageEvent } from "../contract/model-stream.js";
import { childrenOf, getIn, isRecord, isText } from "../data.js";
import { NO_USAGE } from "../turns/messages.js";
import { CallFailure, type RawAnswer } from "./call.js";
import type { Model } from "./model.js";

/** Between the host's answers and the event streams that plugins wrap and make. */

/** Tells one answer as events. Tool calls are told whole, at the end. */
export class Narrator {
  private readonly partial: AssistantMessage;

  constructor(
    { api, provider, id: model }: Model,
    timestamp: number,
    private readonly emit: (event: AssistantMessageEvent) => void,
  ) {
    const usage = { ...NO_USAGE, cost: { ...NO_USAGE.cost } };
    this.partial = { role: "assistant", content: [], api, provider, model, usage, stopReason: "stop", timestamp };
  }

  readonly delta = (kind: "text" | "thinking", delta: string): void => {
    const { partial } = this;
    if (partial.content.at(-1)?.type !== kind) {
      this.endBlock();
      partial.content.push(kind === "text" ? { type: kind, text: "" } : { type: kind, thinking: "" });
      this.emit({ type: `${kind}_start`, contentIndex: partial.content.length - 1, partial });
    }
    const block = partial.content.at(-1);
    if (block?.type === "text") block.text += delta;
    else if (block?.type === "thinking") block.thinking += delta;
    this.emit({ type: `${kind}_delta`, contentIndex: partial.content.length - 1, delta, partial });
  };

  done(message: AssistantMessage): void {
    this.endBlock();
    for (const [contentIndex, toolCall] of message.content.entries()) {
      if (toolCall.type !== "toolCall") continue;
      const place = { contentIndex, partial: message };
      this.emit({ type: "toolcall_start", ...place });
      this.emit({ type: "toolcall_delta", ...place, delta: JSON.stringify(toolCall.arguments) });
      this.emit({ type: "toolcall_end", ...place, toolCall });
    }
    this.emit({ type: "done", reason: message.stopReason as "stop", message });
  }

  fail(reason: "error" | "aborted", errorMessage: string): void {
    this.emit({ type: "error", reason, error: { ...this.partial, stopReason: reason, errorMessage } });
  }

  /** Before the first block, that is the start of the answer. */
  private endBlock(): void {
    const { partial } = this;
    const block = partial.content.at(-1);
    const place = { contentIndex: partial.content.length - 1, partial };
    if (block?.type === "text") this.emit({ type: "text_end", ...place, content: block.text });
    else if (block?.type === "thinking") this.emit({ type: "thinking_end", ...place, content: block.thinking });
    else this.emit({ type: "start", partial });
  }
}

/** As vendors' clients word it, so that `reportedIn` and plugins find the status. */
export const wordingOf = ({ status, detail }: CallFailure): string => (status ? `${status} ${detail}` : detail);

/** A plugin's error, thrown or as a message. Its status may be a member, or open its text. */
export const reportedIn = (source: unknown, text: string): CallFailure => {
  const worded = /^(?:HTTP |[\w -]{0,40}(?:error|failed):? ?\(?(?:HTTP )?)?([45]\d\d)\b/i.exec(text)?.[1];
  const status = ["status", "statusCode", "errorCode"]
    .map((key) => Number(getIn(source, [key])))
    .concat(Number(worded))
    .find((number) => number >= 400 && number < 600);
  return new CallFailure({ kind: "reported", status, detail: text });
};

const textsIn = (block: unknown, ...keys: string[]): Record<string, string> =>
  Object.fromEntries(keys.map((key) => [key, getIn(block, [key])]).filter(([, value]) => isText(value)));

const blockIn = (block: unknown): RawAnswer["content"] => {
  const { type, text, thinking, redacted, name, id, arguments: args = {} } = Object(block) as Record<string, unknown>;
  if (type === "text" && typeof text === "string") return [{ ...textsIn(block, "textSignature"), type, text }];
  if (type === "thinking" && typeof thinking === "string") {
    return [{ ...textsIn(block, "thinkingSignature"), type, thinking, ...(redacted === true && { redacted }) }];
  }
  if (type !== "toolCall" || !isText(name)) return [];
  // A wrapper that has mended the arguments has made them readable.
  const kept = textsIn(block, "thoughtSignature", ...(childrenOf(args).length > 0 ? [] : ["unreadable"]));
  return [{ ...kept, type, name, id: isText(id) ? id : "", json: JSON.stringify(args) ?? "" }];
};

/** The last message of a plugin's stream. Blocks that the host does not know are left out. */
export const rawAnswerIn = (message: unknown): Either.Either<RawAnswer, CallFailure> => {
  const { content, stopReason, errorMessage, usage } = isRecord(message) ? message : ({} as Record<string, unknown>);
  if (stopReason === "error" || stopReason === "aborted") {
    return Either.left(reportedIn(message, isText(errorMessage) ? errorMessage : "its plugin gave no reason"));
  }
  if (!Array.isArray(content)) {
    return Either.left(new CallFailure({ kind: "broken", detail: "its plugin's stream ended with no message" }));
  }
  const count = (kind: string): number => {
    const given = getIn(usage, [kind]);
    return typeof given === "number" && Number.isFinite(given) && given > 0 ? given : 0;
  };
  return Either.right({
    content: content.flatMap(blockIn),
    wasCut: stopReason === "length",
    tokens: {
      input: count("input"),
      output: count("output"),
      cacheRead: count("cacheRead"),
      cacheWrite: count("cacheWrite"),
    },
  });
};
