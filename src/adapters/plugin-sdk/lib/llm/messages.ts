import type { AssistantMessage, Message, ToolCall } from "../../../../domain/contract/messages.js";
import type { StreamModel } from "../../../../domain/contract/model-stream.js";
import type { ImageContent, TextContent } from "../../../../domain/contract/tools.js";

/** Takes out halves of surrogate pairs, which providers' JSON parsers refuse. */
export const sanitizeSurrogates = (text: string): string => text.replace(/\p{Surrogate}/gu, "");

const withoutImages = (blocks: (TextContent | ImageContent)[], what: string): TextContent[] =>
  blocks.flatMap((block, index) => {
    if (block.type === "text") return block;
    const text = `(${what} omitted: model does not support images)`;
    return blocks[index - 1]?.type === "image" ? [] : { type: "text", text };
  });

type RenameCall = (id: string, model: StreamModel, source: AssistantMessage) => string;

/** Thinking and signatures mean something only to the model that made them. */
const replayed = (message: AssistantMessage, model: StreamModel, rename: (id: string) => string): AssistantMessage => {
  const isOwn = message.provider === model.provider && message.api === model.api && message.model === model.id;
  const content = message.content.flatMap((block): AssistantMessage["content"] => {
    if (isOwn) {
      const isEmpty =
        block.type === "thinking" && !block.redacted && !block.thinkingSignature && !block.thinking.trim();
      return isEmpty ? [] : [block];
    }
    if (block.type === "text") return [{ type: "text", text: block.text }];
    if (block.type === "thinking") {
      return block.redacted || !block.thinking.trim() ? [] : [{ type: "text", text: block.thinking }];
    }
    const { thoughtSignature: _signature, ...call } = block;
    return [{ ...call, id: rename(call.id) }];
  });
  return { ...message, content };
};

/** A history as `model` can take it. Failed answers are left out, and each call that has no result is given one. */
export const transformMessages = (messages: Message[], model: StreamModel, renameCall?: RenameCall): Message[] => {
  const isBlind = !model.input.includes("image");
  const renamed = new Map<string, string>();
  const result: Message[] = [];
  let open: ToolCall[] = [];
  const close = (): void => {
    for (const { id: toolCallId, name: toolName } of open.splice(0)) {
      const content = [{ type: "text" as const, text: "No result provided" }];
      result.push({ role: "toolResult", toolCallId, toolName, content, isError: true, timestamp: Date.now() });
    }
  };
  for (const message of messages) {
    if (message.role === "toolResult") {
      const toolCallId = renamed.get(message.toolCallId) ?? message.toolCallId;
      open = open.filter(({ id }) => id !== toolCallId);
      const content = isBlind ? withoutImages(message.content, "tool image") : message.content;
      result.push({ ...message, toolCallId, content });
      continue;
    }
    close();
    if (message.role === "user") {
      const { content } = message;
      result.push(
        isBlind && Array.isArray(content) ? { ...message, content: withoutImages(content, "image") } : message,
      );
    } else if (message.stopReason !== "error" && message.stopReason !== "aborted") {
      const answer = replayed(message, model, (id) => {
        const made = renameCall?.(id, model, message) ?? id;
        renamed.set(id, made);
        return made;
      });
      open = answer.content.filter((block) => block.type === "toolCall");
      result.push(answer);
    }
  }
  close();
  return result;
};
