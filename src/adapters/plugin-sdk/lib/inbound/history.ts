/** What was said in a room since the agent last spoke. The plugin owns the map. */

import type { Awaitable } from "../../../../domain/contract/values.js";
import type { HistoryMediaEntry } from "./media-facts.js";

export const DEFAULT_GROUP_HISTORY_LIMIT = 50;

// Plugins look for these exact lines in a prompt.
export const HISTORY_CONTEXT_MARKER = "[Chat messages since your last reply - for context]";
const RECENT_HISTORY_MARKER = "[Recent chat messages - for context]";
export const CURRENT_MESSAGE_MARKER = "[Current message - respond to this]";

const MAX_ROOMS = 1000;
const MAX_MEDIA = 4;

export interface HistoryEntry {
  sender: string;
  body: string;
  timestamp?: number;
  messageId?: string;
  media?: HistoryMediaEntry[];
}

interface Room<T> {
  historyMap: Map<string, T[]>;
  historyKey: string;
}

type Window<T> = Room<T> & { limit: number };

interface Framing {
  currentMessage: string;
  lineBreak?: string;
  historyKind?: "pending" | "recent";
}

type Formatting<T> = Framing & { formatEntry: (entry: T) => string; excludeLast?: boolean };

/** A map keeps its order of insertion, and a room is put in again whenever it is written to. */
export const evictOldHistoryKeys = <T>(historyMap: Map<string, T[]>, maxKeys = MAX_ROOMS): void => {
  for (const key of historyMap.keys()) {
    if (historyMap.size <= maxKeys) return;
    historyMap.delete(key);
  }
};

export const recordPendingHistoryEntryIfEnabled = <T extends HistoryEntry>(
  params: Window<T> & { entry?: T | null },
): T[] => {
  const { historyMap, historyKey, entry, limit } = params;
  if (!entry || !(limit > 0)) return [];
  const entries = historyMap.get(historyKey) ?? [];
  entries.push(entry);
  entries.splice(0, entries.length - limit);
  historyMap.delete(historyKey);
  historyMap.set(historyKey, entries);
  evictOldHistoryKeys(historyMap);
  return entries;
};

type Media = ReadonlyArray<HistoryMediaEntry> | null | undefined;

/** Only pictures that are on disk are kept, each once. */
export const normalizeHistoryMediaEntries = (params: {
  media?: Media;
  limit?: number;
  messageId?: string;
}): HistoryMediaEntry[] => {
  const kept = new Map<string, HistoryMediaEntry>();
  for (const { path: given, contentType, kind, messageId = params.messageId } of params.media ?? []) {
    const path = given?.trim();
    const isPicture =
      kind && kind !== "unknown" ? kind === "image" || kind === "sticker" : /^\s*image\//i.test(contentType ?? "");
    const key = `${messageId ?? ""}\0${path}`;
    if (!path || !isPicture || /^[a-z][a-z\d+.-]+:/i.test(path) || kept.has(key)) continue;
    kept.set(key, { path, contentType, kind: kind === "sticker" ? kind : "image", messageId });
  }
  return [...kept.values()].slice(0, Math.max(0, params.limit ?? MAX_MEDIA));
};

interface WithMedia<T> {
  entry?: T | null;
  media?: Media | (() => Awaitable<Media>);
  mediaLimit?: number;
  messageId?: string;
  shouldRecord?: () => boolean;
}

/** The text takes its place at once, so a slow download does not change the room's order. */
export const recordPendingHistoryEntryWithMedia = async <T extends HistoryEntry>(
  params: Window<T> & WithMedia<T>,
): Promise<T[]> => {
  const { entry, media: source, shouldRecord = () => true } = params;
  if (!entry || !(params.limit > 0) || !shouldRecord()) return [];
  const entries = recordPendingHistoryEntryIfEnabled(params);
  const found = typeof source === "function" ? await source() : source;
  const messageId = params.messageId ?? entry.messageId;
  const media = normalizeHistoryMediaEntries({ media: found, limit: params.mediaLimit, messageId });
  const current = params.historyMap.get(params.historyKey) ?? entries;
  const at = current.lastIndexOf(entry);
  if (at >= 0 && media.length > 0 && shouldRecord()) current[at] = { ...entry, media };
  return current;
};

export const clearHistoryEntries = <T>({ historyMap, historyKey }: Room<T>): void => {
  historyMap.set(historyKey, []);
};

export const clearHistoryEntriesIfEnabled = <T>(params: Window<T>): void => {
  if (params.limit > 0) clearHistoryEntries(params);
};

export const buildHistoryContext = (params: Framing & { historyText: string }): string => {
  const { historyText, currentMessage, lineBreak = "\n" } = params;
  if (!historyText.trim()) return currentMessage;
  const marker = params.historyKind === "recent" ? RECENT_HISTORY_MARKER : HISTORY_CONTEXT_MARKER;
  return [marker, historyText, "", CURRENT_MESSAGE_MARKER, currentMessage].join(lineBreak);
};

/** The last entry is taken for the current message, unless `excludeLast` is false. */
export const buildHistoryContextFromEntries = <T extends HistoryEntry>(
  params: Formatting<T> & { entries: ReadonlyArray<T> },
): string => {
  const earlier = params.excludeLast === false ? params.entries : params.entries.slice(0, -1);
  const historyText = earlier.map((entry) => params.formatEntry(entry)).join(params.lineBreak ?? "\n");
  return buildHistoryContext({ ...params, historyText });
};

const entriesIn = <T>({ historyMap, historyKey, limit }: Window<T>): T[] =>
  (limit > 0 && historyMap.get(historyKey)) || [];

export const buildHistoryContextFromMap = <T extends HistoryEntry>(
  params: Window<T> & Formatting<T> & { entry?: T },
): string => {
  recordPendingHistoryEntryIfEnabled(params);
  return buildHistoryContextFromEntries({ ...params, entries: entriesIn(params) });
};

export const buildPendingHistoryContextFromMap = <T extends HistoryEntry>(params: Window<T> & Formatting<T>): string =>
  buildHistoryContextFromEntries({ ...params, entries: entriesIn(params), excludeLast: false });

export const buildInboundHistoryFromEntries = (params: {
  entries: ReadonlyArray<HistoryEntry>;
  limit: number;
}): HistoryEntry[] | undefined =>
  params.limit > 0
    ? params.entries.slice(-params.limit).map(({ sender, body, timestamp, messageId, media }) => ({
        sender,
        body,
        timestamp,
        ...(messageId && { messageId }),
        ...(media?.length && { media }),
      }))
    : undefined;

export const buildInboundHistoryFromMap = <T extends HistoryEntry>(params: Window<T>): HistoryEntry[] | undefined =>
  buildInboundHistoryFromEntries({ entries: entriesIn(params), limit: params.limit });

type Key = { historyKey: string; limit: number };

export interface ChannelHistoryWindow<T extends HistoryEntry = HistoryEntry> {
  record(params: Key & { entry?: T | null }): T[];
  recordWithMedia(params: Key & WithMedia<T>): Promise<T[]>;
  buildPendingContext(params: Key & Formatting<T>): string;
  buildInboundHistory(params: Key): HistoryEntry[] | undefined;
  clear(params: Key): void;
}

export const createChannelHistoryWindow = <T extends HistoryEntry = HistoryEntry>({
  historyMap,
}: {
  historyMap: Map<string, T[]>;
}): ChannelHistoryWindow<T> => ({
  record: (params) => recordPendingHistoryEntryIfEnabled({ ...params, historyMap }),
  recordWithMedia: (params) => recordPendingHistoryEntryWithMedia({ ...params, historyMap }),
  buildPendingContext: (params) => buildPendingHistoryContextFromMap({ ...params, historyMap }),
  buildInboundHistory: (params) => buildInboundHistoryFromMap({ ...params, historyMap }),
  clear: (params) => clearHistoryEntriesIfEnabled({ ...params, historyMap }),
});
