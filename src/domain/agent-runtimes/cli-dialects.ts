import { childrenOf, getIn, isRecord, isText } from "../data.js";
import type { CliConfig } from "./cli-config.js";

type Fields = Readonly<Record<string, unknown>>;

/**
 * What a record tells. Its `kind` is one that plugins' parsers give, or `message` for an answer that comes whole. The
 * other members are as the program wrote them, and not yet checked.
 */
export type CliEvent = Fields;

type Dialect = (record: Fields) => ReadonlyArray<CliEvent>;

const TEXT_KEYS = ["result", "response", "message", "content", "text"];
const MAX_DEPTH = 6;

/** The text in a value, wherever programs are known to put it. */
const textIn = (value: unknown, depth = MAX_DEPTH): string => {
  if (typeof value === "string") return value;
  if (depth === 0) return "";
  if (Array.isArray(value)) return value.map((item) => textIn(item, depth - 1)).join("");
  if (!isRecord(value)) return "";
  return TEXT_KEYS.map((key) => textIn(value[key], depth - 1)).find(isText) ?? "";
};

const hasFailed = ({ is_error, status, type, error }: Fields): boolean =>
  is_error === true || status === "error" || type === "error" || isText(error) || isRecord(error);

/** A record that ends the output, or is all of it. */
export const resultIn = (record: Fields): CliEvent => {
  const usage = childrenOf(record.usage).length > 0 ? record.usage : record.stats;
  if (!hasFailed(record)) return { kind: "result", text: textIn(record), usage };
  const reasons = [record.error, record.errors, record, record.terminal_reason, record.subtype];
  return { kind: "result", usage, errorText: reasons.map((why) => textIn(why)).find(isText) ?? "it gave no reason" };
};

const claudeBlock = (block: unknown): ReadonlyArray<CliEvent> => {
  if (!isRecord(block)) return [];
  if (block.type === "tool_use")
    return [{ kind: "toolStart", toolCallId: block.id, name: block.name, args: block.input }];
  if (block.type !== "tool_result") return [];
  return [{ kind: "toolResult", toolCallId: block.tool_use_id, isError: block.is_error, result: block.content }];
};

const claude: Dialect = (record) => {
  // What one of its own subagents says is no part of the answer.
  if (record.parent_tool_use_id) return [];
  if (record.type === "result") return [resultIn(record)];
  if (record.type === "stream_event") {
    const [type, text, thinking] = ["type", "text", "thinking"].map((key) => getIn(record, ["event", "delta", key]));
    if (type === "text_delta") return [{ kind: "text", text }];
    return type === "thinking_delta" ? [{ kind: "thinking", text: thinking }] : [];
  }
  const blocks = childrenOf(getIn(record, ["message", "content"])).map(([, block]) => block);
  const text = textIn(blocks.filter((block) => getIn(block, ["type"]) === "text"));
  return [...(record.type === "assistant" ? [{ kind: "message", text }] : []), ...blocks.flatMap(claudeBlock)];
};

const gemini: Dialect = (record) => {
  const { type, tool_id: toolCallId } = record;
  if (type === "message" && record.role === "assistant") return [{ kind: "text", text: record.content }];
  if (type === "tool_use") return [{ kind: "toolStart", toolCallId, name: record.tool_name, args: record.parameters }];
  if (type === "tool_result") {
    return [{ kind: "toolResult", toolCallId, isError: hasFailed(record), result: record.output ?? record.error }];
  }
  return type === "result" || (type === "error" && record.severity !== "warning") ? [resultIn(record)] : [];
};

const ACTIONS = new Set<unknown>(["command_execution", "file_change", "web_search"]);

/** Records about items, as Codex writes them, and plainer ones. */
const plain: Dialect = (record) => {
  const { type, item } = record;
  if (type === "result" || type === "turn.completed" || hasFailed(record)) return [resultIn(record)];
  if (!isRecord(item)) {
    const isAnswer = record.role !== "user" && [undefined, "assistant", "message"].some((name) => name === type);
    return [{ kind: "result", usage: record.usage }, ...(isAnswer ? [{ kind: "message", text: textIn(record) }] : [])];
  }
  if (ACTIONS.has(item.type)) {
    const call = { toolCallId: item.id, name: item.type };
    if (type === "item.started") return [{ kind: "toolStart", ...call, args: item }];
    return type === "item.completed" ? [{ kind: "toolResult", ...call, isError: item.status === "failed" }] : [];
  }
  const isWhole = type !== "item.started" && type !== "item.updated";
  return isWhole && textIn(item.type ?? "message").includes("message") ? [{ kind: "message", text: item.text }] : [];
};

const DIALECTS = { "claude-stream-json": claude, "gemini-stream-json": gemini };

export const dialectOf = ({ jsonlDialect }: CliConfig): Dialect => (jsonlDialect ? DIALECTS[jsonlDialect] : plain);
