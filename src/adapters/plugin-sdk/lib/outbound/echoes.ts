/** A platform may hand a channel its own message back. These remember what was sent, for 30 s. */

import { normalizeAccountId } from "../../account-id.js";
import { normalizeLowercaseStringOrEmpty, normalizeOptionalString } from "../coerce/strings.js";
import { resolveGlobalMap } from "../state/shared.js";

export interface OutboundMessageIdentity {
  channel: string;
  accountId?: string;
  conversationId: string;
  messageId?: string;
  /** What sent it, such as a webhook, for when the message's id is not known yet. */
  sourceId?: string;
}

const WINDOW_MS = 30_000;
const MAX_ENTRIES = 10_000;

/** When each entry expires. The oldest is first. */
const recent = () => resolveGlobalMap<string, number>(Symbol.for("chela.outbound-echoes"));

const keysOf = (identity: OutboundMessageIdentity): string[] => {
  const place = [normalizeLowercaseStringOrEmpty(identity.channel), normalizeOptionalString(identity.conversationId)];
  if (!place.every(Boolean)) return [];
  return (["messageId", "sourceId"] as const).flatMap((kind) => {
    const id = normalizeOptionalString(identity[kind]);
    return id ? [JSON.stringify([...place, normalizeAccountId(identity.accountId), kind, id])] : [];
  });
};

export const recordOutboundMessageIdentity = (identity: OutboundMessageIdentity): void => {
  const entries = recent();
  for (const key of keysOf(identity)) {
    entries.delete(key);
    entries.set(key, Date.now() + WINDOW_MS);
  }
  for (const [key, expiresAt] of entries) {
    if (entries.size <= MAX_ENTRIES && expiresAt > Date.now()) break;
    entries.delete(key);
  }
};

export const isRecentOutboundMessageIdentity = (identity: OutboundMessageIdentity): boolean =>
  keysOf(identity).some((key) => (recent().get(key) ?? 0) > Date.now());
