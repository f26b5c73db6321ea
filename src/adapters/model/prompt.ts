import type {
  LanguageModelV3CallOptions,
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3ToolResultOutput,
} from "@ai-sdk/provider";
import type { AssistantMessage, ToolResultMessage, UserMessage } from "../../domain/contract/messages.js";
import type { ApiCall } from "../../domain/models/call.js";
import { textOf } from "../../domain/turns/messages.js";
import type { Dialect } from "./dialect.js";

type Parts<Role> = Extract<LanguageModelV3Message, { role: Role }>["content"];

const userParts = (content: UserMessage["content"]): Parts<"user"> =>
  typeof content === "string"
    ? [{ type: "text", text: content }]
    : content.map((block) =>
        block.type === "text"
          ? { type: "text", text: block.text }
          : { type: "file", data: block.data, mediaType: block.mimeType },
      );

const assistantParts = ({ content }: AssistantMessage, { signatures }: Dialect): Parts<"assistant"> =>
  content.flatMap((block): Parts<"assistant"> => {
    if (block.type === "text") return [{ type: "text", text: block.text }];
    if (block.type === "toolCall") {
      const { id: toolCallId, name: toolName, arguments: input, thoughtSignature } = block;
      const providerOptions = thoughtSignature ? { google: { thoughtSignature } } : undefined;
      return [{ type: "tool-call", toolCallId, toolName, input, providerOptions }];
    }
    const providerOptions = signatures?.write(block);
    return signatures && !providerOptions ? [] : [{ type: "reasoning", text: block.thinking, providerOptions }];
  });

const outputOf = (result: ToolResultMessage, withImages: boolean): LanguageModelV3ToolResultOutput => {
  if (!withImages) return { type: result.isError ? "error-text" : "text", value: textOf(result) || "(see the image)" };
  const value = result.content.map((block) =>
    block.type === "text"
      ? { type: "text" as const, text: block.text }
      : { type: "image-data" as const, data: block.data, mediaType: block.mimeType },
  );
  return { type: "content", value };
};

const promptOf = ({ request: { systemPrompt, messages }, route }: ApiCall, dialect: Dialect) => {
  const prompt: LanguageModelV3Message[] = systemPrompt ? [{ role: "system", content: systemPrompt }] : [];
  // Nothing may come between the results of one answer's calls, so their images wait for the last.
  let waiting: ToolResultMessage["content"] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "user") prompt.push({ role: "user", content: userParts(message.content) });
    else if (message.role === "assistant")
      prompt.push({ role: "assistant", content: assistantParts(message, dialect) });
    else {
      const { toolCallId, toolName } = message;
      const images = message.content.filter(({ type }) => type === "image");
      const output = outputOf(message, images.length > 0 && dialect.hasImageResults);
      prompt.push({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] });
      if (images.length > 0 && !dialect.hasImageResults) {
        waiting.push({ type: "text", text: `From the result of ${toolName}:` }, ...images);
      }
      const next = messages[index + 1]?.role;
      if (next === "toolResult") continue;
      if (route.compat.requiresAssistantAfterToolResult && (next === "user" || waiting.length > 0)) {
        prompt.push({ role: "assistant", content: [{ type: "text", text: "Noted." }] });
      }
      if (waiting.length > 0) prompt.push({ role: "user", content: userParts(waiting) });
      waiting = [];
    }
  }
  return prompt;
};

export const toolsOf = ({ tools }: ApiCall["request"]): LanguageModelV3FunctionTool[] | undefined =>
  tools?.map(({ name, description, parameters }) => ({
    type: "function",
    name,
    description,
    // Vendors refuse a schema that lacks either, though JSON Schema does not.
    inputSchema: { type: "object", properties: {}, ...(parameters as object) },
  }));

/** The call in the AI SDK's terms. */
export const optionsOf = (call: ApiCall, dialect: Dialect): LanguageModelV3CallOptions =>
  dialect.options(call, {
    prompt: promptOf(call, dialect),
    tools: toolsOf(call.request),
    maxOutputTokens: call.request.maxTokens,
    temperature: call.request.temperature,
    responseFormat: call.request.json && { type: "json", ...(call.request.json as object) },
    topP: call.route.params.topP,
  });
