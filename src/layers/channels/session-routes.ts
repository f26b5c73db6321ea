import * as Effect from "effect/Effect";
import { type InboundMessage, readMessage } from "../../domain/channels/message.js";
import type { Session } from "../../domain/config/agents.js";
import type { SessionRecord } from "../../domain/contract/channel-host.js";
import type { DeliveryOrigin } from "../../domain/contract/hooks.js";
import { sameData } from "../../domain/data.js";
import { jsonCopy } from "../../domain/gateway/methods.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import { isMain } from "../../domain/sessions/rows.js";
import { sessionFor } from "../../domain/turns/request.js";
import { HostConfig } from "../../services/host/host-config.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";

export type SessionRoutes = Effect.Effect.Success<typeof makeSessionRoutes>;

const MAX_NAME_LENGTH = 200;

const placeOf = ({ chatType, chatName }: InboundMessage): Partial<SessionEntry> => ({
  chatType,
  displayName: chatName?.slice(0, MAX_NAME_LENGTH).toWellFormed(),
});

const routeOf = ({ channel, to, accountId, threadId }: DeliveryOrigin): DeliveryOrigin | undefined =>
  channel && to ? { channel: channel.toLowerCase(), to, accountId, threadId } : undefined;

/** Keeps, on a session, which chat it is and where its messages go. */
export const makeSessionRoutes = Effect.gen(function* () {
  const config = yield* HostConfig;
  const sessions = yield* Sessions;
  const store = yield* SessionStore;

  const patch = ({ sessionKey }: Session, changesTo: (entry: SessionEntry) => Partial<SessionEntry>) =>
    store.update(sessionKey, (before) => {
      const entry = before && { ...before, ...(jsonCopy(changesTo(before)) as Partial<SessionEntry>) };
      return entry && !sameData(entry, before) ? { entry } : undefined;
    });

  const record = Effect.fnUntraced(function* ({ sessionKey, ctx, route, createIfMissing = true }: SessionRecord) {
    const session = yield* sessionFor(config.roster, { sessionKey });
    const message = ctx && readMessage(ctx);
    if (createIfMissing) yield* sessions.ensure(session);
    yield* patch(session, () => ({ ...(message && placeOf(message)), deliveryContext: route && routeOf(route) }));
  });

  /**
   * For channels that record nothing. Private chats may share the main session, so there the channel alone decides
   * whether another sender takes over its route, and with it the next reminder.
   */
  const follow = Effect.fnUntraced(function* (session: Session, message: InboundMessage) {
    const route = routeOf({ ...message.conversation, to: message.to });
    yield* sessions.ensure(session);
    yield* patch(session, ({ deliveryContext }) =>
      isMain(session) && deliveryContext?.channel === route?.channel
        ? {}
        : { ...placeOf(message), deliveryContext: route },
    );
  });

  return { record, follow };
});
