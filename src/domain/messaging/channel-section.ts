import type { Open, OpenClawConfig } from "../contract/values.js";
import { getIn, isRecord } from "../data.js";
import { normalizeAccountId } from "./account-ids.js";

/** The key as it is written, else one that differs only in case. */
export const keyInAnyCase = (record: object | undefined, key: string): string | undefined =>
  record && Object.hasOwn(record, key)
    ? key
    : Object.keys(record ?? {}).find((other) => other.toLowerCase() === key.toLowerCase());

/** A channel's section of the config, and that of one of its accounts. */
export const settingsOf = (cfg: OpenClawConfig | undefined, channelId: string, accountId?: string | null) => {
  const channel = getIn(cfg?.channels, [channelId]) as Open | undefined;
  const accounts: Record<string, unknown> = isRecord(channel?.accounts) ? channel.accounts : {};
  const accountKey = keyInAnyCase(accounts, normalizeAccountId(accountId));
  const account = accountKey === undefined ? undefined : (accounts[accountKey] as Open | undefined);
  return { channel, accounts, account, accountKey };
};
