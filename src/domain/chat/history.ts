import type { AgentMessage } from "../contract/values.js";
import { isRecord, mapStrings } from "../data.js";

interface HistoryLimits {
  /** For each text. */
  readonly maxChars: number;
  /** For the page. */
  readonly maxBytes: number;
}

export const HISTORY_LIMITS: HistoryLimits = { maxChars: 100_000, maxBytes: 6 * 1024 * 1024 };

const encoder = new TextEncoder();

const sizeOf = (message: AgentMessage): number => encoder.encode(JSON.stringify(message)).length;

const withoutData = (block: unknown): unknown =>
  isRecord(block) && block.type === "image" && typeof block.data === "string"
    ? { type: "image", mimeType: block.mimeType, omitted: true, bytes: Math.floor((block.data.length * 3) / 4) }
    : block;

/**
 * The newest of `messages` that fit, as a client is shown them. There is always one, so that paging goes on past a
 * message that is too large.
 */
export const historyPage = (
  messages: ReadonlyArray<AgentMessage>,
  { maxChars, maxBytes }: HistoryLimits,
  redact: (text: string) => string,
): ReadonlyArray<AgentMessage> => {
  const cut = (text: string): string =>
    text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}\n...(truncated)...` : text;
  const shown = ({ role, content, ...rest }: AgentMessage): AgentMessage => {
    const blocks: unknown[] | undefined = Array.isArray(content) ? content.map(withoutData) : undefined;
    const safe = mapStrings({ ...rest, content: blocks ?? content }, redact);
    const cutBlock = (block: unknown): unknown =>
      isRecord(block) && typeof block.text === "string" ? { ...block, text: cut(block.text) } : block;
    return { role, ...safe, content: blocks ? safe.content.map(cutBlock) : mapStrings(safe.content, cut) };
  };
  const page: AgentMessage[] = [];
  let room = maxBytes;
  for (const message of messages.toReversed()) {
    const next = shown(message);
    room -= sizeOf(next);
    if (room >= 0) page.push(next);
    else if (page.length > 0) break;
    else {
      const { role, timestamp } = message;
      return [{ role, timestamp, content: [{ type: "text", text: "[This message is too large to show.]" }] }];
    }
  }
  return page.reverse();
};
