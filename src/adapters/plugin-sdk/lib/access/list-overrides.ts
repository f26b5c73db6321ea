/** The allow-lists that single groups or rooms have of their own. */

export type Entries = ReadonlyArray<string | number> | null | undefined;

type Keyed<Entry> = Record<string, Entry | undefined> | null | undefined;

export interface AllowlistGroupOverride {
  label: string;
  entries: string[];
}

export const readConfiguredAllowlistEntries = (entries: Entries): string[] =>
  (entries ?? []).map(String).filter(Boolean);

const presentIn = <Entry>(record: Keyed<Entry>): Array<[string, Entry]> =>
  Object.entries(record ?? {}).flatMap(([key, value]): Array<[string, Entry]> => (value ? [[key, value]] : []));

const overrideOf = (label: string, given: Entries): AllowlistGroupOverride[] => {
  const entries = readConfiguredAllowlistEntries(given);
  return entries.length > 0 ? [{ label, entries }] : [];
};

interface Flat<Entry> {
  label: (key: string, value: Entry) => string;
  resolveEntries: (value: Entry) => Entries;
}

interface Nested<Outer, Inner> {
  outerLabel: (key: string, value: Outer) => string;
  resolveOuterEntries: (value: Outer) => Entries;
  resolveChildren: (value: Outer) => Keyed<Inner>;
  innerLabel: (outerKey: string, innerKey: string, inner: Inner) => string;
  resolveInnerEntries: (value: Inner) => Entries;
}

export const collectAllowlistOverridesFromRecord = <Entry>(params: Flat<Entry> & { record: Keyed<Entry> }) =>
  presentIn(params.record).flatMap(([key, value]) =>
    overrideOf(params.label(key, value), params.resolveEntries(value)),
  );

export const collectNestedAllowlistOverridesFromRecord = <Outer, Inner>(
  params: Nested<Outer, Inner> & { record: Keyed<Outer> },
): AllowlistGroupOverride[] =>
  presentIn(params.record).flatMap(([key, outer]) => [
    ...overrideOf(params.outerLabel(key, outer), params.resolveOuterEntries(outer)),
    ...collectAllowlistOverridesFromRecord<Inner>({
      record: params.resolveChildren(outer),
      label: (innerKey, inner) => params.innerLabel(key, innerKey, inner),
      resolveEntries: params.resolveInnerEntries,
    }),
  ]);

export const createFlatAllowlistOverrideResolver =
  <Account, Entry>(params: Flat<Entry> & { resolveRecord: (account: Account) => Keyed<Entry> }) =>
  (account: Account): AllowlistGroupOverride[] =>
    collectAllowlistOverridesFromRecord({ ...params, record: params.resolveRecord(account) });

export const createNestedAllowlistOverrideResolver =
  <Account, Outer, Inner>(params: Nested<Outer, Inner> & { resolveRecord: (account: Account) => Keyed<Outer> }) =>
  (account: Account): AllowlistGroupOverride[] =>
    collectNestedAllowlistOverridesFromRecord({ ...params, record: params.resolveRecord(account) });
