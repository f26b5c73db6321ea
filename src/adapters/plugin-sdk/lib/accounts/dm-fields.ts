/** An account's direct-message settings have two spellings: `dmPolicy` and `allowFrom`, or `dm.policy` and `dm.allowFrom`. */
import { getIn, isRecord, sameData } from "../../../../domain/data.js";
import { normalizeStringEntries } from "../coerce/lists.js";
import { asNonArrayRecord } from "../coerce/records.js";

const POLICIES = ["pairing", "allowlist", "open", "disabled"] as const;

export type ChannelDmPolicy = (typeof POLICIES)[number];

/** Which spelling the channel prefers. The other is still read. */
export type ChannelDmAllowFromMode = "topOnly" | "topOrNested" | "nestedOnly";

export type DmAccessRecord = Record<string, unknown>;

type AllowFrom = Array<string | number>;

export interface ChannelDmAccess {
  dmPolicy?: ChannelDmPolicy | undefined;
  allowFrom?: AllowFrom | undefined;
}

interface Lookup {
  account?: DmAccessRecord | null;
  parent?: DmAccessRecord | null;
  mode?: ChannelDmAllowFromMode;
  defaultPolicy?: string;
}

const NESTED = { dmPolicy: "policy", allowFrom: "allowFrom" };

type Setting = keyof typeof NESTED;
type Spelling = readonly [string] | readonly ["dm", string];

const spellings = (
  setting: Setting,
  mode: ChannelDmAllowFromMode | undefined,
): [preferred: Spelling, other: Spelling] => {
  const [top, nested] = [[setting], ["dm", NESTED[setting]]] as const;
  return mode === "nestedOnly" ? [nested, top] : [top, nested];
};

const valuesOf = (setting: Setting, { account, parent, mode }: Lookup): unknown[] =>
  [account, parent].flatMap((entry) => spellings(setting, mode).map((path) => getIn(entry, path)));

export const normalizeChannelDmPolicy = (value: string | undefined): ChannelDmPolicy | undefined =>
  POLICIES.find((policy) => policy === value);

/** A misspelt policy gives nothing, and never the parent's, which may be wider. */
export const resolveChannelDmPolicy = (params: Lookup): ChannelDmPolicy | undefined =>
  normalizeChannelDmPolicy(
    (valuesOf("dmPolicy", params).find((value) => value != null) as string | undefined) ?? params.defaultPolicy,
  );

export const resolveChannelDmAllowFrom = (params: Lookup): AllowFrom | undefined => {
  const list = valuesOf("allowFrom", params).find((value) => value != null);
  return Array.isArray(list) ? list : undefined;
};

export const resolveChannelDmAccess = (params: Lookup): ChannelDmAccess => ({
  dmPolicy: resolveChannelDmPolicy(params),
  allowFrom: resolveChannelDmAllowFrom(params),
});

/** `entry` is changed in place, and `changes` gains a line for each step. */
interface Edit {
  entry: DmAccessRecord;
  pathPrefix: string;
  changes?: string[];
}

const note = ({ pathPrefix, changes }: Edit, path: Spelling, what: string): void => {
  changes?.push(`- ${[pathPrefix, ...path].join(".")}: ${what}`);
};

/** No value removes the setting, and a `dm` that is then empty. */
const write = (entry: DmAccessRecord, [key, nested]: Spelling, value: unknown): void => {
  if (nested === undefined) {
    if (value === undefined) delete entry[key];
    else entry[key] = value;
    return;
  }
  const dm = { ...asNonArrayRecord(entry.dm) };
  write(dm, [nested], value);
  write(entry, [key], Object.keys(dm).length > 0 ? dm : undefined);
};

const move = (edit: Edit, from: Spelling, to: Spelling, value: unknown): void => {
  write(edit.entry, to, value);
  if (getIn(edit.entry, from) === undefined) return;
  write(edit.entry, from, undefined);
  note(edit, from, `is now ${[edit.pathPrefix, ...to].join(".")}`);
};

export const setCanonicalDmAllowFrom = (
  params: Edit & { mode: ChannelDmAllowFromMode; allowFrom: AllowFrom; reason: string },
): void => {
  const [preferred, other] = spellings("allowFrom", params.mode);
  move(params, other, preferred, [...params.allowFrom]);
  note(params, preferred, params.reason);
};

/** Adds the `*` that an `open` policy needs. */
export const ensureOpenDmPolicyAllowFromWildcard = (params: Edit & { mode: ChannelDmAllowFromMode }): void => {
  const { entry, mode } = params;
  if (resolveChannelDmPolicy({ account: entry, mode }) !== "open") return;
  const [policy, otherPolicy] = spellings("dmPolicy", mode);
  if (getIn(entry, policy) === undefined && getIn(entry, otherPolicy) === "open")
    move(params, otherPolicy, policy, "open");

  const [preferred, other] = spellings("allowFrom", mode).map((path) => getIn(entry, path));
  const list = [preferred, other].find(Array.isArray) ?? [];
  const isOpen = normalizeStringEntries(list).includes("*");
  if (isOpen && list === preferred) return;
  const allowFrom = isOpen ? list : [...list, "*"];
  setCanonicalDmAllowFrom({ ...params, allowFrom, reason: 'holds "*", as dmPolicy "open" requires' });
};

/** A copy with the top-level spellings. Where the two spellings disagree, both stay. */
export const normalizeLegacyDmAliases = (
  params: Edit & { promoteAllowFrom?: boolean },
): { entry: DmAccessRecord; changed: boolean } => {
  const edit = { ...params, entry: { ...params.entry } };
  const comparable = (value: unknown) => (Array.isArray(value) ? normalizeStringEntries(value) : value);
  const settings: Setting[] = params.promoteAllowFrom === false ? ["dmPolicy"] : ["dmPolicy", "allowFrom"];
  for (const setting of isRecord(params.entry.dm) ? settings : []) {
    const [top, nested] = spellings(setting, "topOnly");
    const [current, legacy] = [getIn(edit.entry, top), getIn(edit.entry, nested)];
    if (legacy !== undefined && (current === undefined || sameData(comparable(current), comparable(legacy)))) {
      move(edit, nested, top, current ?? legacy);
    }
  }
  const changed = edit.entry.dm !== params.entry.dm;
  return { entry: changed ? edit.entry : params.entry, changed };
};
