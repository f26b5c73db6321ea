/** What a channel tells the host of a session. The host has one store, so a `storePath` is only a name. */

import type { InboundContext, SessionRecord } from "../../../../domain/contract/channel-host.js";
import type { DeliveryOrigin } from "../../../../domain/contract/hooks.js";
import type { Open } from "../../../../domain/contract/values.js";
import { normalizeLowercaseStringOrEmpty as lower } from "../coerce/strings.js";
import { requireHost } from "../require-host.js";

export const resolveStorePath = (store?: string, options?: { agentId?: string }): string =>
  requireHost("resolveStorePath").runtime.agent.session.resolveStorePath(store, options);

export const readSessionUpdatedAt = (params: { storePath?: string; sessionKey: string }): number | undefined =>
  requireHost("readSessionUpdatedAt").channels.sessionUpdatedAt(params.sessionKey);

type Recording = Open<{ storePath?: string; sessionKey: string; ctx?: InboundContext; createIfMissing?: boolean }>;

/** The session as it is afterwards, or null if there is none. */
const record = async (symbol: string, change: SessionRecord): Promise<Open | null> => {
  const { channels, runtime } = requireHost(symbol);
  await channels.recordSession(change);
  return runtime.agent.session.getSessionEntry({ sessionKey: change.sessionKey }) ?? null;
};

export const recordSessionMetaFromInbound = ({ sessionKey, ctx, createIfMissing }: Recording): Promise<Open | null> =>
  record("recordSessionMetaFromInbound", { sessionKey, ctx, createIfMissing });

type Destination = DeliveryOrigin & {
  deliveryContext?: DeliveryOrigin;
  route?: Open<{
    channel?: string;
    accountId?: string;
    target?: Open<{ to: string }>;
    thread?: Open<{ id: string | number }>;
  }>;
};

const originOf = ({ route, deliveryContext: stated, ...flat }: Destination): DeliveryOrigin => ({
  channel: route?.channel ?? stated?.channel ?? flat.channel,
  to: route?.target?.to ?? stated?.to ?? flat.to,
  accountId: route?.accountId ?? stated?.accountId ?? flat.accountId,
  threadId: route?.thread?.id ?? stated?.threadId ?? flat.threadId,
});

export const updateLastRoute = (params: Recording & Destination): Promise<Open | null> => {
  const { sessionKey, ctx, createIfMissing } = params;
  return record("updateLastRoute", { sessionKey, ctx, createIfMissing, route: originOf(params) });
};

type Recipients = { ownerRecipient: string; senderRecipient: string };

export type InboundLastRouteUpdate = Destination & {
  sessionKey: string;
  /** Keeps a session that direct chats share pointed at its owner, whoever else writes. */
  mainDmOwnerPin?: Recipients & { onSkip?: (params: Recipients) => void };
};

const isPinnedElsewhere = ({ mainDmOwnerPin: pin }: InboundLastRouteUpdate): boolean => {
  const [owner, sender] = [lower(pin?.ownerRecipient), lower(pin?.senderRecipient)];
  if (!pin || !owner || !sender || owner === sender) return false;
  pin.onSkip?.({ ownerRecipient: pin.ownerRecipient, senderRecipient: pin.senderRecipient });
  return true;
};

export interface RecordInboundSessionParams {
  storePath?: string;
  sessionKey: string;
  ctx: InboundContext;
  groupResolution?: unknown;
  createIfMissing?: boolean;
  updateLastRoute?: InboundLastRouteUpdate;
  onRecordError?: (error: unknown) => void;
  trackSessionMetaTask?: (task: Promise<unknown>) => void;
}

/** A failure to record the message goes to `onRecordError`, and does not stop its answer. One to set the route rejects. */
export const recordInboundSession = async (params: RecordInboundSessionParams): Promise<void> => {
  const { channels } = requireHost("recordInboundSession");
  const { sessionKey, ctx, createIfMissing, updateLastRoute: update } = params;
  const task = channels.recordSession({ sessionKey, ctx, createIfMissing }).catch(params.onRecordError);
  params.trackSessionMetaTask?.(task);
  await task;
  if (!update || isPinnedElsewhere(update)) return;
  await channels.recordSession({ sessionKey: update.sessionKey, route: originOf(update), createIfMissing });
};
