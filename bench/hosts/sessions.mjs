import * as Effect from "effect/Effect";
import { storageLayer } from "../../dist/adapters/storage/layer.js";
import { newEntry } from "../../dist/domain/sessions/entry.js";
import { Storage } from "../../dist/services/ports/storage.js";

/** The latest is the one with the index 0. No label is part of another. */
export const labelOf = (index) => `Ticket ${index}.`;

const writesOf = (index) => {
  const [key, rank] = [`agent:main:ticket-${index}`, Date.UTC(2026, 0, 1, 0, -index)];
  const entry = newEntry({ agentId: "main", sessionKey: key }, `session-${index}`, rank);
  const message = { role: "user", content: `What became of ticket ${index}?`, timestamp: rank };
  return [
    { op: "put", space: "sessions", key, rank, value: { ...entry, label: labelOf(index), messageCount: 1 } },
    { op: "put", space: `transcripts/${entry.sessionId}`, key: "0", value: message },
  ];
};

/** Puts sessions straight into a workspace's SQLite file, in one commit. Its gateway may be running. */
export const storeSessions = ({ stateDir }, count) =>
  Effect.flatMap(Storage, (storage) =>
    storage.commit(Array.from({ length: count }, (_, index) => writesOf(index)).flat()),
  ).pipe(Effect.provide(storageLayer({ stateDir })), Effect.runPromise);
