import type { AssistantMessage, Message, TokenCounts, ToolCall, Usage } from "../contract/messages.js";

const NONE: TokenCounts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export const NO_USAGE: Usage = { ...NONE, totalTokens: 0, cost: { ...NONE, total: 0 } };

const addCounts = (a: TokenCounts, b: TokenCounts): TokenCounts => ({
  input: a.input + b.input,
  output: a.output + b.output,
  cacheRead: a.cacheRead + b.cacheRead,
  cacheWrite: a.cacheWrite + b.cacheWrite,
});

export const addUsage = (a: Usage, b: Usage): Usage => ({
  ...addCounts(a, b),
  totalTokens: a.totalTokens + b.totalTokens,
  cost: { ...addCounts(a.cost, b.cost), total: a.cost.total + b.cost.total },
});

export const textOf = ({ content }: Pick<Message, "content">): string =>
  typeof content === "string"
    ? content
    : content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");

export const toolCallsOf = ({ content }: AssistantMessage): ReadonlyArray<ToolCall> =>
  content.filter((block) => block.type === "toolCall");

/** An answer that no model gave, such as a plugin's. */
export const hostReply = (text: string, timestamp: number): AssistantMessage => ({
  role: "assistant",
  content: [{ type: "text", text }],
  api: "host",
  provider: "chela",
  model: "host",
  usage: NO_USAGE,
  stopReason: "stop",
  timestamp,
});
