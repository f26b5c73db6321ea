/** Reading and replacing `channels.<key>`. Nothing that is given is changed. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { asOptionalRecord } from "../coerce/records.js";

export type Section = Record<string, unknown>;

export const omitKeys = <T>(record: Record<string, T>, keys: readonly string[]): Record<string, T> =>
  Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));

export const unlessEmpty = <T extends object>(record: T): T | undefined =>
  Object.keys(record).length > 0 ? record : undefined;

export const sectionOf = (cfg: { channels?: unknown }, key: string): Section | undefined =>
  asOptionalRecord(getIn(cfg, ["channels", key]));

export const accountsOf = (section: Section | undefined): Record<string, Section> | undefined =>
  asOptionalRecord(section?.accounts) as Record<string, Section> | undefined;

/** No section removes it, and `channels` too if it was the last. */
export const withSection = (cfg: OpenClawConfig, key: string, section: Section | undefined): OpenClawConfig => {
  if (section) return { ...cfg, channels: { ...cfg.channels, [key]: section } };
  const channels = unlessEmpty(omitKeys(cfg.channels ?? {}, [key]));
  return channels ? { ...cfg, channels } : omitKeys(cfg, ["channels"]);
};

/** Where an account's settings are, with a final dot: its own entry if it has one, else the section. */
export const resolveChannelAccountConfigBasePath = (params: {
  cfg: OpenClawConfig;
  channelKey: string;
  accountId: string;
}): string => {
  const own = ["channels", params.channelKey, "accounts", params.accountId];
  return `${(getIn(params.cfg, own) ? own : own.slice(0, 2)).join(".")}.`;
};
