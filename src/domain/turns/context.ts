import type { AssistantMessage, Message, ToolCall, ToolResultMessage } from "../contract/messages.js";
import type { AgentMessage } from "../contract/values.js";
import { isRecord, isText } from "../data.js";
import { toolCallsOf } from "./messages.js";

/** From a transcript to what a model may be sent. Plugins can change or block any write, and a crash can cut one short. */

const isMedia = (block: unknown): boolean =>
  isRecord(block) &&
  (block.type === "text" ? isText(block.text) : block.type === "image" && isText(block.data) && isText(block.mimeType));

const isAnswerPart = (block: unknown): boolean =>
  isRecord(block) &&
  (block.type === "toolCall"
    ? isText(block.id) && isText(block.name) && isRecord(block.arguments)
    : block.type === "thinking"
      ? typeof block.thinking === "string"
      : block.type === "text" && isText(block.text));

/** The message without its malformed blocks. Nothing if it has no use to a model. */
export const wellFormed = (message: AgentMessage): Message | undefined => {
  const { role, content } = isRecord(message) ? message : { role: undefined, content: undefined };
  if (role === "user" && isText(content)) return message as Message;
  const blocks: unknown[] = Array.isArray(content) ? content : [{ type: "text", text: content }];
  const kept = blocks.filter(role === "assistant" ? isAnswerPart : isMedia);
  const isUseful =
    role === "toolResult"
      ? isText(message.toolCallId)
      : (role === "user" || role === "assistant") &&
        kept.some((block) => (block as { type: string }).type !== "thinking");
  return isUseful ? ({ ...message, content: kept } as Message) : undefined;
};

export const errorResult = ({ id, name }: ToolCall, text: string, timestamp: number): ToolResultMessage => ({
  role: "toolResult",
  toolCallId: id,
  toolName: name,
  content: [{ type: "text", text }],
  isError: true,
  timestamp,
});

export const CUT_SHORT = "The turn ended before this call had a result. It may or may not have taken effect.";

const withResults = (answer: AssistantMessage, following: ReadonlyArray<Message>): ReadonlyArray<Message> => {
  const results = [...following] as ToolResultMessage[];
  const take = (call: ToolCall): ToolResultMessage => {
    const index = results.findIndex(({ toolCallId }) => toolCallId === call.id);
    return results.splice(index, index < 0 ? 0 : 1)[0] ?? errorResult(call, CUT_SHORT, answer.timestamp);
  };
  return [answer, ...toolCallsOf(answer).map(take)];
};

/** Gives each tool call exactly one result, right after it. Providers refuse anything else. */
export const paired = (messages: ReadonlyArray<Message>): ReadonlyArray<Message> =>
  messages.flatMap((message, index) => {
    if (message.role !== "assistant") return message.role === "user" ? [message] : [];
    let end = index + 1;
    while (messages[end]?.role === "toolResult") end += 1;
    return withResults(message, messages.slice(index + 1, end));
  });

/** Keeps the start and the end, where a long output has its subject and its verdict. */
export const shorten = (text: string, most: number): string => {
  if (text.length <= most) return text;
  const [head, tail] = [Math.ceil(most * 0.8), Math.floor(most * 0.2)];
  return `${text.slice(0, head)}\n[… ${text.length - most} characters left out …]\n${text.slice(text.length - tail)}`.toWellFormed();
};

/**
 * No one tool result may fill the context. An image in a message that got no answer is left out, since it may be what the
 * provider refused, and would then fail every later turn.
 */
export const fitted = (messages: ReadonlyArray<Message>, resultChars: number): ReadonlyArray<Message> =>
  messages.map((message, index): Message => {
    const unanswered = messages[index + 1]?.role === "user";
    if (message.role === "assistant" || typeof message.content === "string") return message;
    if (message.role === "user" && !unanswered) return message;
    const share = message.role === "user" ? Infinity : Math.floor(resultChars / message.content.length);
    const fits =
      message.content.reduce((sum, block) => sum + (block.type === "text" ? block.text.length : 0), 0) <= resultChars;
    const content = message.content.map((block) => {
      if (block.type === "image") return unanswered ? { type: "text" as const, text: "[an image]" } : block;
      return fits ? block : { ...block, text: shorten(block.text, share) };
    });
    return { ...message, content };
  });
