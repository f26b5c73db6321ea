/** From what a context engine has assembled to what a model may be sent. */
import type { Message } from "../contract/messages.js";
import type { AgentMessage } from "../contract/values.js";
import { isRecord } from "../data.js";
import { wellFormed } from "../turns/context.js";
import { textOf, toolCallsOf } from "../turns/messages.js";

/** A note or a summary under a role that models lack is put to them as the user's. */
export const usable = (given: ReadonlyArray<AgentMessage>): ReadonlyArray<Message> =>
  given.filter(isRecord).flatMap((message) => {
    const { role, content = message.summary, timestamp = 0 } = message;
    const isNote = !["user", "assistant", "toolResult"].includes(role);
    return wellFormed(isNote ? { role: "user", content, timestamp } : message) ?? [];
  });

const standsFor = (kept: Message, original: Message): boolean => {
  if (kept.role === "toolResult") return original.role === "toolResult" && kept.toolCallId === original.toolCallId;
  if (kept.role === "user") return original.role === "user" && textOf(kept).includes(textOf(original));
  const calls = original.role === "assistant" ? toolCallsOf(original) : [];
  return toolCallsOf(kept).some(({ id }) => calls.some((call) => call.id === id));
};

const isFinal = (message: Message): boolean => message.role === "assistant" && toolCallsOf(message).length === 0;

/**
 * An engine that assembles from a store of its own has not heard of the present turn, so the rest of that turn is added.
 * One that gives back `given` message for message has kept it, whatever it has made of the text.
 */
export const withTurn = (
  assembled: ReadonlyArray<Message>,
  given: ReadonlyArray<Message>,
  turn: ReadonlyArray<Message>,
): ReadonlyArray<Message> => {
  const outline = (messages: ReadonlyArray<Message>): string => messages.map((it) => it.role + it.timestamp).join();
  if (outline(assembled) === outline(given)) return assembled;
  const tail = assembled.slice(assembled.findLastIndex(isFinal) + 1);
  const reached = turn.findLastIndex((message) => tail.some((kept) => standsFor(kept, message)));
  return [...assembled, ...turn.slice(reached + 1)];
};
