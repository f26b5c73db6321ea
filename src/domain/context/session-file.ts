/** A transcript as the file that context engines read: a header, then an entry for each message, one to a line. */
import type { AgentMessage } from "../contract/values.js";
import type { SessionEntry } from "../sessions/entry.js";

export const sessionFileOf = ({ agentId, sessionId }: SessionEntry): string =>
  `agents/${agentId}/sessions/${encodeURIComponent(sessionId)}.jsonl`;

/** Engines tell by these what they have seen, so a message keeps its id however often the file is written. */
const idsAt = ({ sessionId }: SessionEntry, position: number) => ({
  id: `${sessionId}-${position}`,
  parentId: position > 0 ? `${sessionId}-${position - 1}` : null,
});

/** The lines of `messages`, of which the first has the position `from`. */
export const sessionLines = (entry: SessionEntry, from: number, messages: ReadonlyArray<AgentMessage>): string =>
  messages
    .map((message, index) => {
      const timestamp = new Date(message.timestamp ?? entry.createdAt).toJSON();
      return `${JSON.stringify({ type: "message", ...idsAt(entry, from + index), timestamp, message })}\n`;
    })
    .join("");

export const sessionHeader = ({ sessionId: id, createdAt }: SessionEntry, cwd: string): string =>
  `${JSON.stringify({ type: "session", version: 3, id, timestamp: new Date(createdAt).toJSON(), cwd })}\n`;

/** Names one message of a transcript to an engine. */
export const anchorAt = (entry: SessionEntry, position: number, storePath: string) => {
  const { agentId, sessionId, sessionKey } = entry;
  const { id: entryId, parentId: effectiveParentId } = idsAt(entry, position);
  const place = { entryId, effectiveParentId, rawSeq: position + 1, activeMessagePosition: position };
  return { agentId, sessionId, sessionKey, storePath, generation: sessionId, ...place };
};
