import { getIn, lowered } from "../../domain/data.js";
import { asOptionalRecord } from "./lib/coerce/records.js";

export {
  getSessionEntry,
  listSessionEntries,
  patchSessionEntry,
  updateSessionStoreEntry,
  upsertSessionEntry,
} from "./config-runtime.js";
export {
  readSessionUpdatedAt,
  recordSessionMetaFromInbound,
  resolveStorePath,
  updateLastRoute,
} from "./lib/inbound/sessions.js";

export const resolveChannelResetConfig = (params: { sessionCfg?: unknown; channel?: string | null }) =>
  asOptionalRecord(getIn(params.sessionCfg, ["resetByChannel", lowered(params.channel)]));

/** Chela keeps no index of sessions by chat: a chat's session is always the one that its route gives. */
export const getConversationSession = (_address: unknown): { sessionKey: string; sessionId: string } | undefined =>
  undefined;
