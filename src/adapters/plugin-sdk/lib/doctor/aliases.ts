/** A channel's flat streaming keys have moved under `streaming`, and `dm.policy` and `dm.allowFrom` out of `dm`. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, lowered } from "../../../../domain/data.js";
import { normalizeLegacyDmAliases } from "../accounts/dm-fields.js";
import { omitKeys, type Section } from "../accounts/section.js";
import { asNonArrayRecord, asOptionalRecord, isRecord } from "../coerce/records.js";
import { defineKeyMoveMigration, type EntryEdit, normalizeChannelConfigEntries } from "./entries.js";

const MODES = ["off", "partial", "block", "progress"];

const MOVES = [
  defineKeyMoveMigration({ from: ["chunkMode"], to: ["streaming", "chunkMode"] }),
  defineKeyMoveMigration({ from: ["blockStreaming"], to: ["streaming", "block", "enabled"] }),
  defineKeyMoveMigration({ from: ["blockStreamingCoalesce"], to: ["streaming", "block", "coalesce"] }),
];

const hasOlderMode = ({ streaming, streamMode }: Section): boolean =>
  streamMode !== undefined || typeof streaming === "string" || typeof streaming === "boolean";

const hasFlatKeys = (entry: unknown): boolean => MOVES.some((move) => move.hasLegacy(entry));

const hasOlderDm = (entry: unknown): boolean =>
  ["policy", "allowFrom"].some((key) => getIn(entry, ["dm", key]) !== undefined);

export const hasLegacyStreamingAliases = (value: unknown): boolean =>
  isRecord(value) && (hasOlderMode(value) || hasFlatKeys(value));

export const hasLegacyAccountStreamingAliases = (accounts: unknown, match: (entry: unknown) => boolean): boolean =>
  Object.values(asNonArrayRecord(accounts)).some((account) => match(account));

export const resolveLegacyAliasStreamingMode = ({ streaming, streamMode }: Section, defaultMode: string): string =>
  [getIn(streaming, ["mode"]), streaming, streamMode].map(lowered).find((mode) => MODES.includes(mode)) ??
  (typeof streaming === "boolean" ? (streaming ? "partial" : "off") : defaultMode);

const nested = ({ entry: given, pathPrefix, changes }: EntryEdit, defaultMode: string): Section => {
  let entry = given;
  if (hasOlderMode(given)) {
    const mode = resolveLegacyAliasStreamingMode(given, defaultMode);
    entry = { ...omitKeys(given, ["streamMode"]), streaming: { ...asOptionalRecord(given.streaming), mode } };
    changes.push(`${pathPrefix}.streaming.mode is now ${mode}.`);
  }
  return MOVES.reduce((current, move) => move.normalize({ entry: current, pathPrefix, changes }).entry, entry);
};

const overlaid = (under: unknown, over: unknown): unknown =>
  isRecord(under) && isRecord(over)
    ? {
        ...under,
        ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, overlaid(under[key], value)])),
      }
    : (over ?? under);

export interface ChannelAliasMigrationSpec {
  channelId: string;
  /** A `deliveryOnly` channel has no previews, so a mode alone is nothing to move. */
  streaming: { defaultMode: string; deliveryOnly?: boolean };
  /** An account that gains `streaming` would then lose what it inherits, so it is given a copy. */
  accountStreamingReplacesRoot?: boolean;
  accountStreamingInheritsDefaultAccount?: boolean;
  dm?: { root?: boolean; accounts?: boolean };
}

export const defineChannelAliasMigration = (spec: ChannelAliasMigrationSpec) => {
  const { channelId, streaming, dm } = spec;
  const path = ["channels", channelId];
  const hasLegacyAliases = streaming.deliveryOnly ? hasFlatKeys : hasLegacyStreamingAliases;
  const rule = (advice: string, match: (entry: unknown) => boolean) => ({
    path,
    message: `In ${path.join(".")}, ${advice}.`,
    match,
  });
  const accountsRule = (advice: string, match: (entry: unknown) => boolean) => ({
    path: [...path, "accounts"],
    message: `In each of ${path.join(".")}.accounts, ${advice}.`,
    match: (accounts: unknown) => hasLegacyAccountStreamingAliases(accounts, match),
  });
  const streamingAdvice = "move the streaming settings under streaming";
  const dmAdvice = "rename dm.policy to dmPolicy, and dm.allowFrom to allowFrom";

  const normalizeChannelConfig = ({ cfg, changes }: { cfg: OpenClawConfig; changes?: string[] }) => {
    const moved = (entry: unknown): unknown =>
      isRecord(entry) ? nested({ entry, pathPrefix: "", changes: [] }, streaming.defaultMode).streaming : undefined;
    const inheritedBy = (accountId: string): unknown => {
      const section = getIn(cfg, path);
      if (!spec.accountStreamingInheritsDefaultAccount || accountId === "default") return moved(section);
      return overlaid(moved(section), moved(getIn(section, ["accounts", "default"])));
    };
    const copies = spec.accountStreamingReplacesRoot || spec.accountStreamingInheritsDefaultAccount;
    return normalizeChannelConfigEntries({
      cfg,
      channelId,
      changes,
      normalizeEntry: ({ accountId, ...edit }) => {
        let { entry } = edit;
        if (accountId === undefined ? dm?.root : dm?.accounts) {
          const edited = normalizeLegacyDmAliases(edit);
          if (edited.changed) entry = edited.entry;
        }
        if (hasLegacyAliases(entry)) entry = nested({ ...edit, entry }, streaming.defaultMode);
        if (copies && accountId !== undefined && entry.streaming && edit.entry.streaming === undefined)
          entry = { ...entry, streaming: overlaid(inheritedBy(accountId), entry.streaming) };
        return { entry, changed: entry !== edit.entry };
      },
    });
  };

  return {
    legacyConfigRules: [
      rule(streamingAdvice, hasLegacyAliases),
      accountsRule(streamingAdvice, hasLegacyAliases),
      ...(dm?.root ? [rule(dmAdvice, hasOlderDm)] : []),
      ...(dm?.accounts ? [accountsRule(dmAdvice, hasOlderDm)] : []),
    ],
    hasLegacyAliases,
    normalizeChannelConfig,
  };
};
