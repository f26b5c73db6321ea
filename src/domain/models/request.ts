import type { AssistantMessage, Message } from "../contract/messages.js";
import type { ImageContent, TextContent } from "../contract/tools.js";
import { isText } from "../data.js";
import type { ModelRequest } from "./model.js";
import type { Route } from "./providers.js";

type Block = TextContent | ImageContent;

/** What all three vendors take. One image of another kind would have every later request of its session refused. */
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;

const note = (text: string): TextContent => ({ type: "text", text });

/** Vendors refuse blank blocks and empty messages. */
const shown = (content: string | ReadonlyArray<Block>, { model }: Route, ifEmpty: string): Block[] => {
  const blocks = (typeof content === "string" ? [note(content)] : content).flatMap((block): Block[] => {
    if (block.type === "text") return isText(block.text) ? [block] : [];
    if (!model.input.includes("image")) return [note("[An image is left out: this model takes only text.]")];
    const mimeType = block.mimeType.toLowerCase().replace(/jpg$/, "jpeg");
    const isUsable = IMAGE_TYPE.test(mimeType) && block.data !== "";
    return [isUsable ? { ...block, mimeType } : note("[An image is left out: models do not take its format.]")];
  });
  return blocks.length > 0 ? blocks : [note(ifEmpty)];
};

/** Gives each call an id that every vendor takes, and that is the only one of its kind in the request. */
const idMaker = (isMistral = false): ((id: string) => string) => {
  const pattern = isMistral ? /^[a-z0-9]{9}$/i : /^[\w-]{1,40}$/;
  const taken = new Set<string>();
  return (wanted) => {
    let id = wanted;
    for (let n = taken.size; !pattern.test(id) || taken.has(id); n++) id = `call${n.toString(36).padStart(5, "0")}`;
    taken.add(id);
    return id;
  };
};

/** Thinking and signatures mean something only to the model that made them. */
const replayed = (
  message: AssistantMessage,
  { model, compat }: Route,
  rename: (id: string) => string,
): AssistantMessage["content"] => {
  const isOwn = message.api === model.api && message.provider === model.provider && message.model === model.id;
  return message.content.flatMap((block): AssistantMessage["content"] => {
    if (block.type === "text") return isText(block.text) ? [block] : [];
    if (block.type === "toolCall") {
      return [{ ...block, id: rename(block.id), thoughtSignature: isOwn ? block.thoughtSignature : undefined }];
    }
    if (!isOwn) return [];
    return compat.requiresThinkingAsText ? [note(`${block.thinking}\n\n`)] : [block];
  });
};

export const fittedMessages = (messages: ReadonlyArray<Message>, route: Route): Message[] => {
  const makeId = idMaker(route.compat.requiresMistralToolIds);
  // Results come in the order of their calls, which matters where one answer used an id twice.
  const awaited = new Map<string, string[]>();
  const rename = (id: string): string => {
    const made = makeId(id);
    awaited.set(id, [...(awaited.get(id) ?? []), made]);
    return made;
  };
  return messages.flatMap((message): Message[] => {
    if (message.role === "user") return [{ ...message, content: shown(message.content, route, "(empty message)") }];
    if (message.role === "toolResult") {
      const toolCallId = awaited.get(message.toolCallId)?.shift() ?? message.toolCallId;
      return [{ ...message, toolCallId, content: shown(message.content, route, "(no output)") }];
    }
    const content = replayed(message, route, rename);
    return content.some(({ type }) => type !== "thinking") ? [{ ...message, content }] : [];
  });
};

const THINKING_LEVELS = ["minimal", "low", "medium", "high", "xhigh"];

/** The request as this model can take it. `thinking` is left only if it is on, and `maxTokens` only if someone set it. */
export const fittedRequest = (request: ModelRequest, route: Route): ModelRequest => {
  const { model, compat, params, declared } = route;
  const maxTokens = request.maxTokens ?? params.maxTokens ?? declared.maxTokens;
  return {
    systemPrompt: isText(request.systemPrompt) ? request.systemPrompt : undefined,
    messages: fittedMessages(request.messages, route),
    tools: compat.supportsTools === false || !request.tools?.length ? undefined : request.tools,
    maxTokens: maxTokens && Math.min(maxTokens, declared.maxTokens ?? maxTokens),
    temperature: compat.supportsTemperature === false ? undefined : (request.temperature ?? params.temperature),
    json: request.json,
    thinking: model.reasoning ? THINKING_LEVELS.find((level) => level === request.thinking) : undefined,
  };
};
