import type { AgentMessage } from "../../../../../domain/contract/values.js";
import { getIn, isText, stringAt } from "../../../../../domain/data.js";

export interface ToolRow {
  readonly kind: "tool";
  readonly id: string;
  readonly name: string;
  readonly args?: unknown;
  readonly result?: { readonly text: string; readonly isError: boolean };
}

/** One line of a conversation, whether it is stored or has only been heard. */
export type Row =
  | { readonly kind: "user" | "answer" | "thinking" | "note"; readonly text: string }
  | { readonly kind: "problem"; readonly text: string; readonly fix: string; readonly code: string }
  | ToolRow;

/** A row that stays where it is: at the message of this position in the history. */
export type Placed = Row & { readonly key: string; readonly position: number; readonly timestamp?: number };

export const STOPPED: Row = { kind: "note", text: "Stopped." };

// Plugins may write messages and events, so no field is sure to be what it should.
const blocksOf = (message: unknown): ReadonlyArray<unknown> => {
  const content = getIn(message, ["content"]);
  return Array.isArray(content) ? content : [{ type: "text", text: content }];
};

/** Of a message or a tool's result. What is not text is named. */
export const contentOf = (message: unknown): string =>
  blocksOf(message)
    .map((block) =>
      stringAt(block, "type") === "text" ? stringAt(block, "text") : `[${stringAt(block, "type") || "data"}]`,
    )
    .join("\n");

const rowOfBlock = (block: unknown): Row => {
  const type = stringAt(block, "type");
  if (type === "thinking") return { kind: "thinking", text: stringAt(block, "thinking") };
  if (type !== "toolCall") return { kind: "answer", text: contentOf({ content: [block] }) };
  return { kind: "tool", id: stringAt(block, "id"), name: stringAt(block, "name"), args: getIn(block, ["arguments"]) };
};

const rowsOfMessage = (message: AgentMessage): ReadonlyArray<Row> => {
  const { role, stopReason } = message;
  if (role === "toolResult") {
    const result = { text: contentOf(message), isError: message.isError === true };
    return [{ kind: "tool", id: stringAt(message, "toolCallId"), name: stringAt(message, "toolName"), result }];
  }
  if (role !== "assistant") return [{ kind: role === "user" ? "user" : "note", text: contentOf(message) }];
  const rows = blocksOf(message).map(rowOfBlock);
  if (stopReason === "aborted") rows.push(STOPPED);
  if (stopReason === "error") rows.push({ kind: "note", text: `It broke off. ${stringAt(message, "errorMessage")}` });
  return rows;
};

/** A result joins its call, if that is among the messages. Some models use an id again, so it is the latest such call. */
export const rowsOf = (messages: ReadonlyArray<AgentMessage>, start: number): ReadonlyArray<Placed> => {
  const rows: Placed[] = [];
  const unanswered = new Map<string, number>();
  for (const [index, message] of messages.entries()) {
    const position = start + index;
    const timestamp = typeof message.timestamp === "number" ? message.timestamp : undefined;
    for (const [nth, row] of rowsOfMessage(message).entries()) {
      if (row.kind === "tool") {
        const at = unanswered.get(row.id) ?? -1;
        const call = rows[at];
        if (row.result && call?.kind === "tool") {
          rows[at] = { ...call, result: row.result };
          unanswered.delete(row.id);
          continue;
        }
        if (!row.result) unanswered.set(row.id, rows.length);
      } else if (!isText(row.text)) continue;
      rows.push({ ...row, key: `${position}.${nth}`, position, timestamp });
    }
  }
  return rows;
};
