/** What an account passes to `setStatus` as its connection comes and goes. */

import type { ChannelAccountSnapshot } from "../../../../domain/contract/channels.js";

type Patch = Partial<ChannelAccountSnapshot>;

export const createConnectedChannelStatusPatch = (at = Date.now()) =>
  ({ connected: true, lastConnectedAt: at, lastEventAt: at }) as const;

export const createTransportActivityStatusPatch = (at = Date.now()) => ({ lastTransportActivityAt: at });

/** It also clears what an earlier failure left in the status. */
export const channelReadyPatch = (extras?: Patch): Patch => ({
  running: true,
  connected: true,
  lifecycle: "ready",
  lastConnectedAt: Date.now(),
  lastError: null,
  terminalDisconnect: undefined,
  ...extras,
});

/** The host does not start the account again after this. */
export const channelBlockedPatch = (lastError: string, extras?: Patch): Patch => ({
  lifecycle: "blocked",
  terminalDisconnect: true,
  lastError,
  ...extras,
});

export const channelStoppedPatch = (extras?: Patch): Patch => ({
  running: false,
  connected: false,
  lifecycle: "stopped",
  ...extras,
});
