import type { ImageContent, TextContent } from "./tools.js";

/** A transcript's messages, as plugins and clients know them from OpenClaw. */

export type ThinkingContent = { type: "thinking"; thinking: string; thinkingSignature?: string; redacted?: boolean };

export type ToolCall = {
  type: "toolCall";
  id: string;
  name: string;
  arguments: Record<string, unknown>;
  /** Why the model's arguments could not be read. `arguments` is then empty, and the tool must not run. */
  unreadable?: string;
  /** Some models refuse their own call if it comes back without this. */
  thoughtSignature?: string;
};

export type TokenCounts = { input: number; output: number; cacheRead: number; cacheWrite: number };

/** `input` leaves out what was read from or written to the cache. Costs are in the currency of the model's prices. */
export type Usage = TokenCounts & { totalTokens: number; cost: TokenCounts & { total: number } };

export type UserMessage = { role: "user"; content: string | (TextContent | ImageContent)[]; timestamp: number };

export type AssistantMessage = {
  role: "assistant";
  content: (TextContent | ThinkingContent | ToolCall)[];
  api: string;
  provider: string;
  model: string;
  usage: Usage;
  stopReason: "stop" | "length" | "toolUse" | "error" | "aborted";
  errorMessage?: string;
  timestamp: number;
};

export type ToolResultMessage = {
  role: "toolResult";
  toolCallId: string;
  toolName: string;
  content: (TextContent | ImageContent)[];
  /** It never reaches a model. */
  details?: unknown;
  isError: boolean;
  timestamp: number;
};

export type Message = UserMessage | AssistantMessage | ToolResultMessage;
