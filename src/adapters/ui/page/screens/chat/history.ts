import type { ResultOf } from "chela/rpc";
import type { AgentMessage } from "../../../../../domain/contract/values.js";
import { type Placed, rowsOf } from "./rows.js";

export type Page = Pick<ResultOf<"chat.history">, "sessionId" | "messages" | "offset" | "totalMessages">;

/** The stretch of a session's history that has been read. It has no gap. */
export interface History {
  readonly sessionId?: string;
  /** The position of its first message, and of the one after its last. */
  readonly start: number;
  readonly end: number;
  readonly messages: ReadonlyArray<AgentMessage>;
  readonly rows: ReadonlyArray<Placed>;
}

/** Past this many, or as many as were asked for, a new message pushes the oldest out. */
const KEPT_MESSAGES = 500;

const endOf = ({ totalMessages, offset }: Page): number => totalMessages - offset;

const historyOf = (sessionId: string | undefined, end: number, messages: ReadonlyArray<AgentMessage>): History => {
  const start = end - messages.length;
  return { sessionId, start, end, messages, rows: rowsOf(messages, start) };
};

export const adjoins = (history: History, page: Page): boolean =>
  history.sessionId === page.sessionId &&
  endOf(page) >= history.start &&
  endOf(page) - page.messages.length <= history.end;

/** A message keeps its position for as long as its session lasts, so pages may overlap and come in any order. */
export const withPage = (history: History | undefined, page: Page): History => {
  const end = endOf(page);
  if (!history || !adjoins(history, page)) {
    return history && page.offset > 0 ? history : historyOf(page.sessionId, end, page.messages);
  }
  const earlier = page.messages.slice(0, Math.max(0, history.start - (end - page.messages.length)));
  const later = end > history.end ? page.messages.slice(history.end - end) : [];
  if (earlier.length + later.length === 0) return history;
  const kept = Math.max(KEPT_MESSAGES, earlier.length + history.messages.length);
  return historyOf(
    page.sessionId,
    history.end + later.length,
    [...earlier, ...history.messages, ...later].slice(-kept),
  );
};
