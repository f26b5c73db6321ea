/** Which lists speak for direct messages, and which for groups. */

import { normalizeStringEntries } from "../coerce/lists.js";
import { readChannelAllowFromStore } from "./pairing-store.js";
import type { Entries } from "./types.js";

/** A list that is not an array, such as a bare string in the config, names nobody. */
export const normalizeAllowFromList = (list: Entries | null | undefined): string[] =>
  Array.isArray(list) ? normalizeStringEntries(list) : [];

/** An approval never widens a policy under which the operator lists the senders. */
const countsApprovals = (dmPolicy?: string | null): boolean => dmPolicy !== "allowlist" && dmPolicy !== "open";

interface DmSources {
  allowFrom?: Entries | null;
  storeAllowFrom?: Entries | null;
  dmPolicy?: string | null;
}

export const mergeDmAllowFromSources = ({ allowFrom, storeAllowFrom, dmPolicy }: DmSources): string[] => [
  ...normalizeAllowFromList(allowFrom),
  ...(countsApprovals(dmPolicy) ? normalizeAllowFromList(storeAllowFrom) : []),
];

/** Approvals are for direct messages, and never count here. */
export const resolveGroupAllowFromSources = (params: {
  allowFrom?: Entries | null;
  groupAllowFrom?: Entries | null;
  fallbackToAllowFrom?: boolean | null;
}): string[] =>
  normalizeAllowFromList(
    params.groupAllowFrom?.length || params.fallbackToAllowFrom === false ? params.groupAllowFrom : params.allowFrom,
  );

export interface AllowFromSources extends DmSources {
  groupAllowFrom?: Entries | null;
  groupAllowFromFallbackToAllowFrom?: boolean | null;
}

export const resolveEffectiveAllowFromLists = (params: AllowFromSources) => ({
  effectiveAllowFrom: mergeDmAllowFromSources(params),
  effectiveGroupAllowFrom: resolveGroupAllowFromSources({
    ...params,
    fallbackToAllowFrom: params.groupAllowFromFallbackToAllowFrom,
  }),
});

/** A store that cannot be read has approved nobody. */
export const readStoreAllowFromForDmPolicy = async (params: {
  provider: string;
  accountId: string;
  dmPolicy?: string | null;
  shouldRead?: boolean | null;
  readStore?: (provider: string, accountId: string) => Promise<string[]>;
}): Promise<string[]> => {
  const { provider, accountId, readStore } = params;
  if (params.shouldRead === false || !countsApprovals(params.dmPolicy)) return [];
  try {
    return await (readStore
      ? readStore(provider, accountId)
      : readChannelAllowFromStore(provider, undefined, accountId));
  } catch {
    return [];
  }
};
