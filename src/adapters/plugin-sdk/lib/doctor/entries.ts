/** Rewrites of a channel's section and of each of its accounts. Nothing that is given is changed. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, setIn } from "../../../../domain/data.js";
import { accountsOf, omitKeys, type Section, sectionOf, withSection } from "../accounts/section.js";
import { asNonArrayRecord, isRecord } from "../coerce/records.js";

export interface EntryEdit {
  entry: Section;
  pathPrefix: string;
  changes: string[];
}

export interface EditedEntry {
  entry: Section;
  changed: boolean;
}

/** The section comes first, and has no `accountId`. */
export const normalizeChannelConfigEntries = (params: {
  cfg: OpenClawConfig;
  channelId: string;
  changes?: string[];
  normalizeEntry: (edit: EntryEdit & { accountId?: string }) => EditedEntry;
}): { config: OpenClawConfig; changes: string[] } => {
  const { cfg, channelId, changes = [], normalizeEntry } = params;
  const given = sectionOf(cfg, channelId);
  if (!given) return { config: cfg, changes };
  const pathPrefix = `channels.${channelId}`;
  const root = normalizeEntry({ entry: given, pathPrefix, changes });
  let section = root.changed ? root.entry : given;
  for (const [accountId, entry] of Object.entries(accountsOf(section) ?? {})) {
    if (!isRecord(entry)) continue;
    const edited = normalizeEntry({ entry, accountId, pathPrefix: `${pathPrefix}.accounts.${accountId}`, changes });
    if (edited.changed) section = { ...section, accounts: { ...accountsOf(section), [accountId]: edited.entry } };
  }
  return { config: section === given ? cfg : withSection(cfg, channelId, section), changes };
};

export const stripRetiredChannelKeys = (params: {
  cfg: OpenClawConfig;
  channelId: string;
  keys: ReadonlySet<string>;
  scope: "root-and-accounts" | "recursive";
  onRemove?: (removed: { key: string; pathPrefix: string }) => void;
}): { config: OpenClawConfig; changed: boolean } => {
  const strip = (entry: Section, pathPrefix: string, isSection: boolean): Section => {
    let kept = entry;
    for (const [key, value] of Object.entries(entry)) {
      if (params.keys.has(key)) {
        params.onRemove?.({ key, pathPrefix });
        kept = omitKeys(kept, [key]);
      } else if (params.scope === "recursive" && isRecord(value) && !(isSection && key === "accounts")) {
        const inner = strip(value, `${pathPrefix}.${key}`, false);
        if (inner !== value) kept = { ...kept, [key]: inner };
      }
    }
    return kept;
  };
  const { config } = normalizeChannelConfigEntries({
    ...params,
    normalizeEntry: ({ entry, pathPrefix, accountId }) => {
      const kept = strip(entry, pathPrefix, accountId === undefined);
      return { entry: kept, changed: kept !== entry };
    },
  });
  return { config, changed: config !== params.cfg };
};

type Keys = readonly string[];

const placesOf = (value: unknown, [key, ...rest]: Keys): Keys[] => {
  if (!isRecord(value)) return [];
  if (key === undefined) return [[]];
  return (key === "*" ? Object.keys(value) : [key]).flatMap((name) =>
    placesOf(value[name], rest).map((place) => [name, ...place]),
  );
};

const without = (entry: Section, [key = "", ...rest]: Keys): Section =>
  rest.length === 0 ? omitKeys(entry, [key]) : { ...entry, [key]: without(asNonArrayRecord(entry[key]), rest) };

/** Renames a key in each record that `scope` reaches, where `*` is any key. A value at the new place wins. */
export const defineKeyMoveMigration = ({ scope = [], from, to }: { scope?: Keys; from: Keys; to: Keys }) => {
  const stale = (entry: unknown): Keys[] =>
    placesOf(entry, scope).filter((place) => getIn(entry, [...place, ...from]) !== undefined);
  return {
    hasLegacy: (entry: unknown): boolean => stale(entry).length > 0,
    normalize: ({ entry: given, pathPrefix, changes }: EntryEdit): EditedEntry => {
      const entry = stale(given).reduce((current, place) => {
        const [older, newer] = [
          [...place, ...from],
          [...place, ...to],
        ];
        const isTaken = getIn(current, newer) !== undefined;
        const [was, now] = [older, newer].map((path) => [pathPrefix, ...path].join("."));
        changes.push(isTaken ? `${was} is dropped, since ${now} is set.` : `${was} is now ${now}.`);
        const rest = without(current, older);
        return isTaken ? rest : (setIn(rest, newer, getIn(current, older)) as Section);
      }, given);
      return { entry, changed: entry !== given };
    },
  };
};
