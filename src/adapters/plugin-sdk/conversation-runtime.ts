import type { OpenClawConfig } from "../../domain/contract/values.js";
import { findHost } from "./lib/host.js";
import { type RecordInboundSessionParams, recordSessionMetaFromInbound } from "./lib/inbound/sessions.js";

export { resolvePinnedMainDmOwnerFromAllowlist } from "./lib/access/allow-lists.js";
export { buildPairingReply, issuePairingChallenge } from "./lib/access/pairing.js";
export {
  readChannelAllowFromStore,
  readChannelAllowFromStoreSync,
  removeChannelAllowFromStoreEntry,
  upsertChannelPairingRequest,
} from "./lib/access/pairing-store.js";
export * from "./lib/channel-plugin/reply-modes.js";
export { resolveConversationLabel } from "./lib/inbound/finalize.js";
export { recordInboundSession } from "./lib/inbound/sessions.js";
export * from "./lib/routing/bound-routes.js";

export const resolvePairingIdLabel = (channel: string): string =>
  findHost()?.channels.find(channel)?.pairing?.idLabel ?? "userId";

export const recordInboundSessionMetaSafe = async (
  params: Pick<RecordInboundSessionParams, "sessionKey" | "ctx"> & {
    cfg: OpenClawConfig;
    agentId: string;
    onError?: (error: unknown) => void;
  },
): Promise<void> => {
  await recordSessionMetaFromInbound(params).catch((error) => params.onError?.(error));
};
