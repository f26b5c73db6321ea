import type { Message } from "../contract/messages.js";
import { toJson } from "../tools/result.js";
import { shorten } from "./context.js";

/** Tokens are estimated, since each model has a tokenizer of its own. A provider's own count, or its refusal, overrules. */
export const CHARS_PER_TOKEN = 4;
const IMAGE_CHARS = 1_200 * CHARS_PER_TOKEN;

const RESERVE_TOKENS = 20_000;
const KEEP_RECENT_TOKENS = 20_000;

const charsOf = ({ content }: Message): number =>
  typeof content === "string"
    ? content.length
    : content.reduce((sum, block) => {
        if (block.type === "image") return sum + IMAGE_CHARS;
        return (
          sum + (block.type === "text" ? block.text : block.type === "thinking" ? block.thinking : toJson(block)).length
        );
      }, 0);

export const tokensOf = (messages: ReadonlyArray<Message>): number =>
  Math.ceil(messages.reduce((sum, message) => sum + charsOf(message), 0) / CHARS_PER_TOKEN);

interface Budget {
  /** A request past this size is compacted first. */
  readonly limit: number;
  readonly keepRecent: number;
  /** The most that one tool result may take. */
  readonly resultChars: number;
}

/** The defaults shrink with a small window, which they would otherwise fill. */
export const budgetFor = (
  contextWindow: number,
  { reserveTokens, keepRecentTokens }: { readonly reserveTokens?: number; readonly keepRecentTokens?: number } = {},
): Budget => {
  const limit =
    contextWindow - Math.min(reserveTokens ?? Math.min(RESERVE_TOKENS, contextWindow / 4), contextWindow / 2);
  return {
    limit,
    keepRecent: Math.min(keepRecentTokens ?? KEEP_RECENT_TOKENS, limit / 3),
    resultChars: Math.floor(contextWindow * 0.3 * CHARS_PER_TOKEN),
  };
};

/**
 * How many of the first messages to summarise. What stays is at most `keepRecent` tokens and half of all, but always the
 * last message, and never a tool result without its call.
 */
export const cutFor = (messages: ReadonlyArray<Message>, keepRecent: number): number => {
  let room = Math.min(keepRecent, tokensOf(messages) / 2);
  let cut: number | undefined;
  for (const [index, message] of [...messages.entries()].reverse()) {
    room -= tokensOf([message]);
    if (room < 0 && cut !== undefined) break;
    if (message.role !== "toolResult") cut = index;
  }
  return cut ?? 0;
};

const lineOf = (message: Message): string => {
  const speaker =
    message.role === "toolResult" ? `Result of ${message.toolName}` : message.role === "user" ? "User" : "Assistant";
  if (typeof message.content === "string") return `${speaker}: ${message.content}`;
  const parts = message.content.flatMap((block) => {
    if (block.type === "toolCall") return `[calls ${block.name} with ${toJson(block.arguments)}]`;
    return block.type === "text" ? block.text : block.type === "image" ? "[an image]" : [];
  });
  return `${speaker}: ${parts.join("\n")}`;
};

/** The conversation as plain text, in pieces of about `most` characters, each of which one request can take. */
export const piecesOf = (messages: ReadonlyArray<Message>, most: number): ReadonlyArray<string> => {
  const pieces: string[] = [];
  for (const line of messages.map((message) => shorten(lineOf(message), most))) {
    const last = pieces.at(-1);
    if (last !== undefined && last.length + line.length <= most) pieces[pieces.length - 1] = `${last}\n\n${line}`;
    else pieces.push(line);
  }
  return pieces;
};

export const SUMMARY_TASK =
  "You write the summary that an assistant will have in place of the conversation below. Keep the user's goals, " +
  "preferences and facts, what was decided and done, what is still open, and every name, id, path and number exactly. " +
  "Do not answer or continue the conversation. Reply with the summary alone.";

export const summaryPrompt = (piece: string, soFar: string | undefined, wishes: string | undefined): string =>
  [
    soFar && `<summary-so-far>\n${soFar}\n</summary-so-far>`,
    `<conversation>\n${piece}\n</conversation>`,
    wishes && `The user asks this of the summary: ${wishes}`,
  ]
    .filter(Boolean)
    .join("\n\n");

export const summaryMessage = (summary: string, timestamp: number): Message => ({
  role: "user",
  content: `The conversation so far, in summary:\n\n${summary}`,
  timestamp,
});
