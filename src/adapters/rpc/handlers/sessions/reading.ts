import * as Effect from "effect/Effect";
import { sessionNotFound } from "../../../../domain/sessions/errors.js";
import { storedKey } from "../../../../domain/sessions/keys.js";
import { reasonFor } from "../../../../domain/sessions/rows.js";
import { GatewayEvents } from "../../../../services/gateway/gateway-events.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { type EntryUpdate, SessionStore } from "../../../../services/sessions/session-store.js";
import { pageOf } from "../../../sessions/listing.js";
import type { SessionOperations } from "../../groups/sessions.js";
import type { Handlers } from "../../handler.js";
import { invalidRequest } from "../../refusals.js";
import { makeViews } from "./views.js";

type All = Handlers<typeof SessionOperations>;

export type Reading = Pick<All, `sessions.${"list" | "subscribe" | "describe" | "get" | "resolve" | "preview"}`>;

export const readingHandlers = Effect.gen(function* () {
  const config = yield* HostConfig;
  const events = yield* GatewayEvents;
  const store = yield* SessionStore;
  const views = yield* makeViews;
  const clock = yield* Effect.clock;
  const subscribers = new Set<string>();
  let stopWatching: (() => void) | undefined;

  const find = (key: string, agentId?: string) => store.get(storedKey(config.roster, key, agentId));

  const forgetClosed = (): void => {
    for (const connId of subscribers) {
      if (!events.hasAudience({ connIds: new Set([connId]) })) subscribers.delete(connId);
    }
  };

  const publish = ({ before, after }: EntryUpdate): void => {
    const entry = after ?? before;
    const reason = reasonFor(before, after);
    if (!entry || !reason) return;
    if (!events.hasAudience({ connIds: subscribers })) {
      subscribers.clear();
      stopWatching?.();
      stopWatching = undefined;
      return;
    }
    const { sessionKey, sessionId, agentId } = entry;
    const ts = clock.unsafeCurrentTimeMillis();
    // The last change of a turn comes before its end, so runs in an event could only leave a client thinking it busy.
    const payload = { sessionKey, sessionId, agentId, reason, ts, ...(after && { session: views.row(after) }) };
    events.publish({ event: "sessions.changed", payload, scope: "operator.read", connIds: subscribers });
  };

  const list: Reading["sessions.list"] = Effect.fnUntraced(function* (listing) {
    const ts = clock.unsafeCurrentTimeMillis();
    const { entries, ...paging } = yield* pageOf(store, listing, ts);
    const model = yield* views.modelOf({ agentId: listing.agentId ?? config.roster.defaultId });
    return {
      ts,
      count: entries.length,
      ...paging,
      defaults: {
        modelProvider: model?.provider ?? null,
        model: model?.id ?? null,
        contextTokens: model?.contextWindow ?? null,
      },
      sessions: yield* views.rowsWith(entries, listing),
    };
  });

  const handlers: Reading = {
    "sessions.list": list,
    "sessions.subscribe": Effect.fnUntraced(function* (listing, client) {
      forgetClosed();
      subscribers.add(client.connId);
      stopWatching ??= store.followEntries(publish);
      yield* events.inStep;
      return {
        subscribed: true,
        ...(Object.keys(listing).length > 0 && { list: yield* list(listing, client) }),
      } as const;
    }),
    "sessions.describe": Effect.fnUntraced(function* ({ key, agentId, ...extras }) {
      const entry = yield* find(key, agentId);
      const [session = null] = entry ? yield* views.rowsWith([entry], extras) : [];
      return { session };
    }),
    "sessions.get": Effect.fnUntraced(function* ({ sessionKey, key = sessionKey, agentId, limit = 200 }) {
      if (!key) return yield* invalidRequest("key is missing.", "Name the session.");
      const entry = yield* find(key, agentId);
      return { messages: entry ? views.masked(yield* views.lastMessages(entry, limit)) : [] };
    }),
    "sessions.resolve": Effect.fnUntraced(function* ({ key, sessionId, label, agentId, allowMissing }) {
      const [name, another] = [key, sessionId, label].filter((given) => given !== undefined);
      if (!name || another) return yield* invalidRequest("It takes one of key, sessionId and label.", "Give one.");
      const listing = { agentId, label, search: sessionId, limit: Number.MAX_SAFE_INTEGER };
      const found = key
        ? yield* find(key, agentId)
        : (yield* pageOf(store, listing, 0)).entries.find((entry) => label || entry.sessionId === sessionId);
      if (found) return { ok: true, key: found.sessionKey, agentId: found.agentId };
      return allowMissing ? { ok: false } : yield* sessionNotFound(name);
    }),
    "sessions.preview": Effect.fnUntraced(function* ({ keys, limit = 12, maxChars = 240 }) {
      const previews = yield* Effect.forEach(keys, (key) =>
        Effect.gen(function* () {
          const entry = yield* find(key);
          const items = entry ? views.preview(yield* views.lastMessages(entry, limit), maxChars) : [];
          return { key, status: !entry ? "missing" : items.length > 0 ? "ok" : "empty", items } as const;
        }),
      );
      return { ts: clock.unsafeCurrentTimeMillis(), previews };
    }),
  };
  return handlers;
});
