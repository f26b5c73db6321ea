import { getIn, isText, stringAt } from "../../../../../domain/data.js";
import { maskShapes } from "../../../../../domain/telemetry/secret-shapes.js";
import { contentOf, type Placed, type Row, STOPPED, type ToolRow } from "./rows.js";

/** A turn or a command, as far as it has been heard. */
export interface Run {
  readonly runId: string;
  /** What it has said that the history does not show yet. */
  readonly rows: ReadonlyArray<Row>;
  /** No message of its own has an earlier position, or an earlier time. */
  readonly from: number;
  readonly since?: number;
  /** A turn's answers are all stored. A command's may not be. */
  readonly isTurn?: boolean;
  readonly isOver?: boolean;
}

/** The history cuts a long text, so only this much is compared. */
const COMPARED_CHARS = 2_000;

const timeAt = (value: unknown, ...path: ReadonlyArray<string>): number | undefined => {
  const found = getIn(value, path);
  return typeof found === "number" ? found : undefined;
};

/** Each event has all the text so far, so one that was missed leaves no hole. */
const withText = (rows: Run["rows"], kind: "answer" | "thinking", data: unknown): Run["rows"] => {
  const text = stringAt(data, "text");
  if (!isText(text)) return rows;
  // The history masks what looks like a secret, and the two must agree.
  const row = { kind, text: maskShapes(text) };
  const at = rows.findLastIndex((other) => other.kind === kind || other.kind === "tool");
  const isNew = text.trim() === stringAt(data, "delta").trim();
  return !isNew && rows[at]?.kind === kind ? rows.with(at, row) : [...rows, row];
};

const withTool = (rows: Run["rows"], data: unknown): Run["rows"] => {
  const id = stringAt(data, "toolCallId");
  const at = rows.findLastIndex((row) => row.kind === "tool" && row.id === id && !row.result);
  const call = (rows[at] ?? { kind: "tool", id, name: stringAt(data, "name"), args: getIn(data, ["args"]) }) as ToolRow;
  const result = { text: contentOf(getIn(data, ["result"])), isError: getIn(data, ["isError"]) === true };
  const row = stringAt(data, "phase") === "result" ? { ...call, result } : call;
  return at < 0 ? [...rows, row] : rows.with(at, row);
};

/** Nothing for a stream that the chat does not show, such as a plugin's own, whose run may never end. */
export const afterAgentEvent = (run: Run, event: unknown): Run | undefined => {
  const data = getIn(event, ["data"]);
  const phase = stringAt(data, "phase");
  const turn = { ...run, isTurn: true, isOver: false };
  switch (stringAt(event, "stream")) {
    case "lifecycle":
      return phase === "start"
        ? { ...turn, since: timeAt(event, "ts") }
        : { ...turn, isOver: phase === "end" || phase === "error" };
    case "assistant":
      return { ...turn, rows: withText(run.rows, "answer", data) };
    case "thinking":
      return { ...turn, rows: withText(run.rows, "thinking", data) };
    case "tool":
      return { ...turn, rows: withTool(run.rows, data) };
    default:
      return undefined;
  }
};

/** Nothing for a delta, which the `agent` event has told. */
export const afterChatEvent = (run: Run, event: unknown): Run | undefined => {
  const state = stringAt(event, "state");
  if (state === "delta") return undefined;
  const ending = (...last: Run["rows"]): Run => ({
    ...run,
    since: run.isTurn ? run.since : timeAt(event, "message", "timestamp"),
    isOver: true,
    rows: [...run.rows, ...last],
  });
  if (state === "aborted") return ending(STOPPED);
  const problem = getIn(event, ["problem"]);
  if (problem || state === "error") {
    const text = stringAt(problem, "message") || stringAt(event, "errorMessage") || "The turn failed.";
    const fix = stringAt(problem, "fix") || "Look at the gateway's log.";
    return ending({ kind: "problem", text, fix, code: stringAt(problem, "code") });
  }
  const text = maskShapes(contentOf(getIn(event, ["message"])));
  return run.isTurn || !isText(text) ? ending() : ending({ kind: "answer", text });
};

/** Stored messages do not name their run, so they are known by when they came and what they say. */
const isShownBy = (row: Row, run: Run, stored: Placed): boolean => {
  const isInTime = run.since === undefined || (stored.timestamp ?? run.since) >= run.since;
  if (row.kind === "tool" || stored.kind === "tool") {
    return isInTime && row.kind === "tool" && stored.kind === "tool" && row.id === stored.id;
  }
  // A failed command's complaint is stored as its reply.
  if (row.kind === "problem") return !run.isTurn && isInTime && stored.text.includes(row.text);
  if (row.kind !== stored.kind) return false;
  const opening = row.text.trim().slice(0, COMPARED_CHARS);
  const isSame = stored.text.trim().slice(0, COMPARED_CHARS) === opening;
  // A plugin may have reworded it, but a turn's first message is the one that began it.
  if (row.kind === "user") return isSame || (run.isTurn === true && run.since !== undefined && isInTime);
  return isInTime && (isSame || (run.isTurn === true && stored.text.trim().startsWith(opening)));
};

/** Messages are stored in order, so all before a row that is stored have had their turn too. */
export const withoutStored = (run: Run, history: ReadonlyArray<Placed>): Run => {
  const isStored = (row: Row): boolean =>
    history.some((stored) => stored.position >= run.from && isShownBy(row, run, stored));
  const last = run.rows.findLastIndex(isStored);
  return last < 0 ? run : { ...run, rows: run.rows.slice(last + 1) };
};
