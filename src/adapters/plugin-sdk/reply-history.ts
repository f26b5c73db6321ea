export * from "./lib/inbound/history.js";
export { recordPendingHistoryEntryIfEnabled as recordPendingHistoryEntry } from "./lib/inbound/history.js";
export type { HistoryMediaEntry } from "./lib/inbound/media-facts.js";
