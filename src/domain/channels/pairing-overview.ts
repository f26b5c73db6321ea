/** The answer of `channels.pairing.list`, in OpenClaw's shape. It has no codes: a request goes by its id. */

import type { ChannelPlugin } from "../contract/channels.js";
import type { PairingRequest } from "../contract/pairing.js";
import { expiryOf } from "./pairing.js";

export const accountView = ({ id, meta, pairing }: ChannelPlugin, accountId: string, accountLabel?: string) => ({
  channel: id,
  channelLabel: meta?.label ?? id,
  accountId,
  ...(accountLabel && { accountLabel }),
  notifySupported: pairing?.notifyApproval !== undefined,
});

export const requestView = (plugin: ChannelPlugin, request: PairingRequest, accountLabel?: string) => {
  const { accountId: _same, ...metadata } = request.meta;
  return {
    requestId: request.requestId,
    ...accountView(plugin, request.accountId, accountLabel),
    senderId: request.id,
    senderLabel: plugin.pairing?.idLabel ?? "id",
    metadata,
    createdAt: request.createdAt,
    lastSeenAt: request.lastSeenAt,
    expiresAt: new Date(expiryOf(request)).toISOString(),
  };
};

export interface PairingOverview {
  /** Those that are set up, and whose policy is `pairing`. */
  readonly accounts: ReadonlyArray<ReturnType<typeof accountView>>;
  readonly requests: ReadonlyArray<ReturnType<typeof requestView>>;
  readonly commandOwnerConfigured: boolean;
  readonly limits: { readonly pendingPerAccount: number; readonly ttlMs: number };
}
