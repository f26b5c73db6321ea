import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { AgentMessage } from "../../domain/contract/values.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Stored, Write } from "../../domain/storage/records.js";
import { Replicas } from "../../services/host/replicas.js";
import { Storage } from "../../services/ports/storage.js";
import type { Timekeeper } from "../../services/ports/timekeeper.js";
import {
  type EntryUpdate,
  type SessionChange,
  SessionStore,
  type TranscriptUpdate,
} from "../../services/sessions/session-store.js";

const SESSIONS = "sessions";

/** A message's rank is its position. */
const transcriptOf = ({ sessionId }: SessionEntry): string => `transcripts/${sessionId}`;

/** An aside's rank is its place in the history, and its key the number of asides before it. */
const asidesOf = ({ sessionId }: SessionEntry): string => `asides/${sessionId}`;

const plan = (
  key: string,
  before: Stored<SessionEntry> | undefined,
  { entry, append = [], asides = [], also = [] }: SessionChange,
) => {
  const address = { space: SESSIONS, key, ifRevision: before?.revision ?? null };
  const goesOn = before && before.value.sessionId === entry?.sessionId;
  const dropped: Write[] =
    before && !goesOn ? [transcriptOf, asidesOf].map((of) => ({ op: "clear", space: of(before.value) })) : [];
  if (!entry) return { writes: [{ op: "delete", ...address }, ...dropped, ...also] satisfies Write[], updates: [] };
  const first = goesOn ? before.value.messageCount : 0;
  const firstAside = (goesOn && before.value.asideCount) || 0;
  const asideCount = firstAside + asides.length;
  const { asideCount: _given, ...rest } = entry;
  const next: SessionEntry = { ...rest, messageCount: first + append.length, ...(asideCount > 0 && { asideCount }) };
  const updates = append.map((message, index): TranscriptUpdate => ({ entry: next, message, position: first + index }));
  const writes: Write[] = [
    { op: "put", ...address, value: next, rank: next.updatedAt },
    ...dropped,
    ...updates.map(
      ({ message, position }): Write => ({
        op: "put",
        space: transcriptOf(next),
        key: String(position),
        rank: position,
        value: message,
      }),
    ),
    ...asides.map((value, index): Write => {
      const serial = firstAside + index;
      return { op: "put", space: asidesOf(next), key: String(serial), rank: next.messageCount + serial, value };
    }),
    ...also,
  ];
  return { next, writes, updates };
};

const storeOver = (storage: Storage["Type"]): SessionStore["Type"] => {
  const listeners = new Set<(update: TranscriptUpdate) => void>();
  const watchers = new Set<(update: EntryUpdate) => void>();
  const find = (key: string) =>
    Effect.map(storage.get(SESSIONS, key), (found) => found as Stored<SessionEntry> | undefined);
  const valuesOf = <A>(records: ReadonlyArray<Stored>): ReadonlyArray<A> => records.map(({ value }) => value as A);

  const update: SessionStore["Type"]["update"] = Effect.fnUntraced(function* (key, change, under) {
    while (true) {
      const before = yield* find(key);
      const changed = change(before?.value);
      if (!changed) return before?.value;
      const { next, writes, updates } = plan(key, before, changed);
      if (!(yield* storage.commit(writes, under))) continue;
      for (const appended of updates) for (const listener of listeners) listener(appended);
      for (const watcher of watchers) watcher({ before: before?.value, after: next });
      return next;
    }
  });

  const transcript = (entry: SessionEntry, from: number, end: number) =>
    Effect.map(
      storage.list(transcriptOf(entry), { orderBy: "rank", minRank: from, maxRank: end - 1 }),
      valuesOf<AgentMessage>,
    );

  const history: SessionStore["Type"]["history"] = Effect.fnUntraced(function* (entry, from, end) {
    const space = asidesOf(entry);
    const [last] = yield* storage.list(space, { orderBy: "rank", descending: true, maxRank: end - 1, limit: 1 });
    if (!last) return yield* transcript(entry, from, end);
    const asides = yield* storage.list(space, { orderBy: "rank", minRank: from, maxRank: end - 1 });
    const beforeEnd = Number(last.key) + 1;
    const page = [...(yield* transcript(entry, from - (beforeEnd - asides.length), end - beforeEnd))];
    for (const { rank, value } of asides) page.splice(rank - from, 0, value as AgentMessage);
    return page;
  });

  const onChange: SessionStore["Type"]["onChange"] = (watcher) => {
    watchers.add(watcher);
    return () => void watchers.delete(watcher);
  };
  const onAppend: SessionStore["Type"]["onAppend"] = (listener) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };

  return {
    get: (key) => Effect.map(find(key), (found) => found?.value),
    list: (query) =>
      Effect.map(storage.list(SESSIONS, { orderBy: "rank", descending: true, ...query }), valuesOf<SessionEntry>),
    count: storage.count(SESSIONS),
    messages: (entry, from = 0) => transcript(entry, from, entry.messageCount),
    history,
    update,
    onChange,
    onAppend,
    followEntries: onChange,
    followMessages: (key, listener) => onAppend((update) => update.entry.sessionKey === key && listener(update)),
  };
};

export const sessionStoreLayer: Layer.Layer<SessionStore, never, Replicas | Storage | Timekeeper> = Layer.scoped(
  SessionStore,
  Effect.gen(function* () {
    const replicas = yield* Replicas;
    const store = storeOver(yield* Storage);
    if (!replicas.isShared) return store;
    const { shareChanges } = yield* Effect.promise(() => import("./shared-changes.js"));
    return yield* shareChanges(store, replicas);
  }),
);
