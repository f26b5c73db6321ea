import * as Effect from "effect/Effect";
import { HISTORY_LIMITS, historyPage } from "../../../../domain/chat/history.js";
import { storedKey } from "../../../../domain/sessions/keys.js";
import { GatewayEvents } from "../../../../services/gateway/gateway-events.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { SessionStore, type TranscriptUpdate } from "../../../../services/sessions/session-store.js";
import type { SessionOperations } from "../../groups/sessions.js";
import type { Handlers } from "../../handler.js";
import { invalidRequest } from "../../refusals.js";

const MAX_FOLLOWED = 1_000;

export type Following = Pick<Handlers<typeof SessionOperations>, `sessions.messages.${"subscribe" | "unsubscribe"}`>;

/** Sends each message that is stored to the connections that follow its session. */
export const followingHandlers: Effect.Effect<Following, never, GatewayEvents | HostConfig | Reporter | SessionStore> =
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const events = yield* GatewayEvents;
    const { redact } = yield* Reporter;
    const store = yield* SessionStore;
    /** Session keys, by connection. */
    const followed = new Map<string, Set<string>>();
    /** The way to stop hearing of each session that any of them follows. */
    const watched = new Map<string, () => void>();

    const followersOf = (sessionKey: string): ReadonlySet<string> =>
      new Set([...followed].flatMap(([connId, keys]) => (keys.has(sessionKey) ? connId : [])));

    const release = (sessionKey: string): void => {
      if (followersOf(sessionKey).size > 0) return;
      watched.get(sessionKey)?.();
      watched.delete(sessionKey);
    };

    const forgetClosed = (): void => {
      for (const [connId, keys] of followed) {
        if (keys.size > 0 && events.hasAudience({ connIds: new Set([connId]) })) continue;
        followed.delete(connId);
        keys.forEach(release);
      }
    };

    const publish = ({
      entry: { sessionKey, sessionId, agentId },
      message: stored,
      position,
    }: TranscriptUpdate): void => {
      const connIds = followersOf(sessionKey);
      if (!events.hasAudience({ connIds })) {
        forgetClosed();
        return;
      }
      const [message] = historyPage([stored], HISTORY_LIMITS, redact);
      const payload = { sessionKey, sessionId, agentId, message, messageSeq: position + 1 };
      events.publish({ event: "session.message", payload, scope: "operator.read", connIds });
    };

    return {
      "sessions.messages.subscribe": ({ key: given, agentId }, { connId }) =>
        Effect.suspend(() => {
          forgetClosed();
          const key = storedKey(config.roster, given, agentId);
          const keys = followed.get(connId) ?? new Set();
          if (keys.size >= MAX_FOLLOWED) {
            return invalidRequest(`A connection may follow ${MAX_FOLLOWED} sessions.`, "Unsubscribe from some.");
          }
          followed.set(connId, keys.add(key));
          if (!watched.has(key)) watched.set(key, store.followMessages(key, publish));
          return Effect.as(events.inStep, { subscribed: true, key });
        }),
      "sessions.messages.unsubscribe": ({ key: given, agentId }, { connId }) =>
        Effect.sync(() => {
          const key = storedKey(config.roster, given, agentId);
          followed.get(connId)?.delete(key);
          release(key);
          forgetClosed();
          return { subscribed: false, key };
        }),
    };
  });
