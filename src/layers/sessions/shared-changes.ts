import * as Effect from "effect/Effect";
import type { Topic } from "../../domain/replicas/topic.js";
import type { Replicas } from "../../services/host/replicas.js";
import type { EntryUpdate, SessionStore, TranscriptUpdate } from "../../services/sessions/session-store.js";
import { makeBoard, type Postings } from "../replicas/board.js";

/** By session key. */
const FOLLOWED: Topic<Postings<true>> = "sessions.followed";
const APPENDED: Topic<TranscriptUpdate> = "sessions.appended";
const CHANGED: Topic<EntryUpdate> = "sessions.changed";

/** In the place of a session's key, which is never empty. */
const ENTRIES = "";

/** Lets the store's followers hear the changes of other replicas, which pass on only those that are followed. */
export const shareChanges = Effect.fnUntraced(function* (store: SessionStore["Type"], replicas: Replicas["Type"]) {
  const followers = new Map<string, Set<(update: never) => void>>();
  const tell = (subject: string, update: EntryUpdate | TranscriptUpdate): void => {
    for (const follower of followers.get(subject) ?? []) follower(update as never);
  };
  replicas.hear(APPENDED, (update) => tell(update.entry.sessionKey, update));
  replicas.hear(CHANGED, (update) => tell(ENTRIES, update));
  const board = yield* makeBoard(replicas, FOLLOWED, { own: () => [...followers.keys()].map((key) => [key, true]) });

  store.onAppend((update) => {
    if (board.has(update.entry.sessionKey)) replicas.tell(APPENDED, update);
    tell(update.entry.sessionKey, update);
  });
  store.onChange((update) => {
    if (board.has(ENTRIES)) replicas.tell(CHANGED, update);
    tell(ENTRIES, update);
  });

  const follow = (subject: string, follower: (update: never) => void): (() => void) => {
    const all = followers.get(subject) ?? new Set();
    if (all.size === 0) board.post(subject, true);
    followers.set(subject, all.add(follower));
    return () => {
      if (!all.delete(follower) || all.size > 0) return;
      followers.delete(subject);
      board.post(subject, null);
    };
  };
  return {
    ...store,
    followMessages: follow,
    followEntries: (follower) => follow(ENTRIES, follower),
  } satisfies SessionStore["Type"];
});
