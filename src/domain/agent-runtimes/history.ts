import type { Message } from "../contract/messages.js";
import { isText } from "../data.js";
import { shorten } from "../turns/context.js";
import { textOf } from "../turns/messages.js";

const MAX_CHARS = 12_288;

const SPEAKERS = { user: "User", assistant: "Assistant", toolResult: "Tool result" };

const lineOf = (message: Message): string =>
  isText(textOf(message)) ? `${SPEAKERS[message.role]}: ${textOf(message)}\n\n` : "";

/**
 * A prompt with the conversation in front, for a program that does not know it. The newest of it is kept, and the
 * summary, if the first message is one.
 */
export const withHistory = (prompt: string, history: ReadonlyArray<Message>, hasSummary: boolean): string => {
  const lines = history.map(lineOf);
  const summary = hasSummary ? shorten(lines.shift() ?? "", MAX_CHARS / 2) : "";
  const told = (summary + lines.join("").slice(summary.length - MAX_CHARS)).toWellFormed().trim();
  return told ? `<conversation_history>\n${told}\n</conversation_history>\n\n${prompt}` : prompt;
};

export const SIDE_QUESTION_TASK =
  "The user has a side question about the conversation so far. Answer that question alone, and briefly. Do not go on with any task in the conversation, and use no tool.";
