import type { ChannelAccountSnapshot, ChannelStatusIssue } from "../contract/channels.js";

/** The answer of `channels.status`. Its records are by channel id. */
export interface ChannelsStatus {
  readonly ts: number;
  readonly channelOrder: ReadonlyArray<string>;
  readonly channelLabels: Readonly<Record<string, string>>;
  /** Each channel's own summary, of its default account. */
  readonly channels: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  readonly channelAccounts: Readonly<Record<string, ReadonlyArray<ChannelAccountSnapshot>>>;
  readonly channelDefaultAccountId: Readonly<Record<string, string>>;
  readonly statusIssues: ReadonlyArray<ChannelStatusIssue>;
}

export interface StatusQuery {
  readonly channel?: string;
  /** Has each account that is ready try its service. */
  readonly probe?: boolean;
  /** For each probe. The default is 10 s. */
  readonly timeoutMs?: number;
}
