/** What `commands.allowFrom` and `commands.ownerAllowFrom` make of a sender. */

type Entries = ReadonlyArray<string | number>;

interface CommandSenders {
  readonly allowFrom?: Readonly<Record<string, Entries>>;
  readonly ownerAllowFrom?: Entries;
}

const lower = (entry: string | number): string => String(entry).trim().toLowerCase();

/** `isAllowed` is the channel's own word, and `isOwner` that of a caller who knows better than the lists. */
export const commandRights = (
  { allowFrom = {}, ownerAllowFrom = [] }: CommandSenders,
  sender: { readonly channel: string; readonly id?: string; readonly isAllowed: boolean; readonly isOwner?: boolean },
) => {
  const { channel, id } = sender;
  const forms = id?.trim() ? ["", "user:", `${channel}:`].map((prefix) => prefix + lower(id)) : [];
  const names = (entries: Entries) => entries.some((entry) => entry !== "*" && forms.includes(lower(entry)));
  const isOwner = sender.isOwner ?? names(ownerAllowFrom);
  const list = Object.entries(allowFrom).find(([key]) => lower(key) === channel)?.[1] ?? allowFrom["*"];
  const isAdmitted = list ? list.includes("*") || names(list) : sender.isAllowed;
  // Naming owners keeps commands to them, unless `allowFrom` says who else may give them.
  const isAuthorized = isAdmitted && (isOwner || list !== undefined || ownerAllowFrom.length === 0);
  return { isOwner, isAdmitted, isAuthorized };
};
