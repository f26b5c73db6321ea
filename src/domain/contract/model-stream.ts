import type { AssistantMessage, Message, TokenCounts, ToolCall } from "./messages.js";
import type { Awaitable, JsonSchemaObject, Open } from "./values.js";

/** How plugins call a model, and how they answer for one. */

export type StreamModel = Open<{
  id: string;
  name: string;
  api: string;
  provider: string;
  baseUrl: string;
  reasoning: boolean;
  input: ("text" | "image")[];
  cost: TokenCounts;
  contextWindow: number;
  maxTokens: number;
}>;

export type StreamTool = Open<{ name: string; description: string; parameters: JsonSchemaObject }>;

export interface StreamContext {
  systemPrompt?: string;
  messages: Message[];
  tools?: StreamTool[];
}

export type StreamOptions = Open<{
  temperature?: number;
  maxTokens?: number;
  /** A thinking level. */
  reasoning?: string;
  signal?: AbortSignal;
  apiKey?: string;
  headers?: Record<string, string>;
  /** It may change the request's body in place, or give another. */
  onPayload?(payload: unknown, model: StreamModel): unknown;
  onResponse?(response: { status: number; headers: Record<string, string> }, model: StreamModel): Awaitable<void>;
}>;

type InBlock<Event> = Event & { contentIndex: number; partial: AssistantMessage };

export type AssistantMessageEvent =
  | { type: "start"; partial: AssistantMessage }
  | InBlock<{ type: "text_start" | "thinking_start" | "toolcall_start" }>
  | InBlock<{ type: "text_delta" | "thinking_delta" | "toolcall_delta"; delta: string }>
  | InBlock<{ type: "text_end" | "thinking_end"; content: string }>
  | InBlock<{ type: "toolcall_end"; toolCall: ToolCall }>
  | { type: "done"; reason: "stop" | "length" | "toolUse"; message: AssistantMessage }
  | { type: "error"; reason: "aborted" | "error"; error: AssistantMessage };

export interface AnswerStream extends AsyncIterable<AssistantMessageEvent> {
  /** A failure is a message too, whose `stopReason` is `error` or `aborted`. */
  result(): Promise<AssistantMessage>;
}

export type StreamFn = (model: StreamModel, context: StreamContext, options?: StreamOptions) => Awaitable<AnswerStream>;
