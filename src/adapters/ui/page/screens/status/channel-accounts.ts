import type { ChannelsStatus } from "../../../../../domain/channels/status.js";
import type { ChannelAccountSnapshot } from "../../../../../domain/contract/channels.js";
import { getIn, isText } from "../../../../../domain/data.js";
import { messageOf } from "../../../../../domain/text.js";

const STATES = {
  disabled: ["plain", "Disabled"],
  unconfigured: ["warn", "Not configured"],
  restarting: ["warn", "Restarting"],
  stopped: ["warn", "Stopped"],
  disconnected: ["warn", "Running, not connected"],
  connected: ["good", "Connected"],
  // Not every channel says whether it is connected.
  running: ["good", "Running"],
  standby: ["good", "On another gateway"],
} as const;

const stateOf = (account: ChannelAccountSnapshot): keyof typeof STATES => {
  if (account.enabled === false) return "disabled";
  if (account.configured === false) return "unconfigured";
  if (account.standby) return "standby";
  if (!account.running) return account.restartPending ? "restarting" : "stopped";
  return account.connected === true ? "connected" : account.connected === false ? "disconnected" : "running";
};

const textOf = (value: unknown): string | undefined => (value ? messageOf(value) : undefined);

const timeOf = (value: unknown): number | undefined => (typeof value === "number" && value > 0 ? value : undefined);

/** A snapshot is the plugin's own, so only text and numbers are taken from it. */
const accountOf = (channel: string, label: string, snapshot: ChannelAccountSnapshot) => {
  const state = stateOf(snapshot);
  const accountId = String(snapshot.accountId);
  return {
    channel,
    accountId,
    title: accountId === "default" ? label : `${label} (${accountId})`,
    name: isText(snapshot.name) ? snapshot.name : undefined,
    state,
    badge: STATES[state],
    replica: textOf(snapshot.replica),
    reason: textOf(snapshot.stateReason),
    error: textOf(snapshot.lastError),
    inAt: timeOf(snapshot.lastInboundAt),
    outAt: timeOf(snapshot.lastOutboundAt),
  };
};

export type Account = ReturnType<typeof accountOf>;

export const accountsIn = ({ channelOrder, channelLabels, channelAccounts }: ChannelsStatus): ReadonlyArray<Account> =>
  channelOrder.flatMap((id) => (channelAccounts[id] ?? []).map((one) => accountOf(id, channelLabels[id] ?? id, one)));

/** What the host and the channels' plugins have found wrong. */
export const issuesIn = ({ statusIssues }: ChannelsStatus) =>
  statusIssues.flatMap((issue) => {
    const [channel = "A channel", accountId, message, fix] = ["channel", "accountId", "message", "fix"].map((key) =>
      textOf(getIn(issue, [key])),
    );
    return message ? [{ channel, accountId, message, fix }] : [];
  });

export interface Probed {
  readonly text: string;
  readonly isBad?: true;
}

export const probeIn = ({ channelAccounts }: ChannelsStatus, { channel, accountId }: Account): Probed => {
  const probe: unknown = channelAccounts[channel]?.find((one) => String(one.accountId) === accountId)?.probe;
  if (probe === undefined) return { text: "This channel has no probe." };
  if (probe !== false && getIn(probe, ["ok"]) !== false) return { text: "The probe was answered." };
  return { isBad: true, text: `The probe failed: ${textOf(getIn(probe, ["error"])) ?? "it gave no reason."}` };
};
