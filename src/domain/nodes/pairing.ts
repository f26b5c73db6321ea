import { scopesToApprove } from "./policy.js";

/** What a node has been approved for, and what it is asking for. */

/** Requests of nodes that were never approved. */
export const MAX_STRANGERS = 256;

/** What an approval covers. The platform is part of it, since it chooses the default allow-list. */
export interface Surface {
  readonly platform: string;
  readonly caps: ReadonlyArray<string>;
  readonly commands: ReadonlyArray<string>;
}

/** What a node says of itself, and where it came from. It decides nothing. */
export interface Profile {
  readonly displayName?: string | undefined;
  readonly version: string;
  readonly clientId: string;
  readonly clientMode: string;
  readonly deviceFamily?: string | undefined;
  readonly modelIdentifier?: string | undefined;
  readonly remoteIp: string;
}

export interface Declaration {
  /** The SHA-256 of the key with which it signed in. */
  readonly nodeId: string;
  readonly profile: Profile;
  readonly surface: Surface;
}

export interface NodeRecord {
  readonly nodeId: string;
  readonly profile: Profile;
  /** The name that an operator gave it. */
  readonly label?: string | undefined;
  readonly lastConnectedAtMs: number;
  readonly approved?: (Surface & { readonly createdAtMs: number; readonly approvedAtMs: number }) | undefined;
  readonly pending?: (Surface & { readonly requestId: string; readonly ts: number }) | undefined;
}

export const namesIn = (...lists: ReadonlyArray<ReadonlyArray<string>>): ReadonlyArray<string> =>
  [...new Set(lists.flat().map((name) => name.trim()))].filter(Boolean).sort();

const covers = (wide: Surface | undefined, { platform, caps, commands }: Surface): boolean =>
  wide?.platform === platform &&
  caps.every((cap) => wide.caps.includes(cap)) &&
  commands.every((command) => wide.commands.includes(command));

/** A request keeps its id only while it asks for the very same, so an operator approves nothing that they did not see. */
export const afterConnect = (
  before: NodeRecord | undefined,
  { nodeId, profile, surface }: Declaration,
  requestId: string,
  now: number,
): NodeRecord => {
  const asked = before?.pending;
  const request =
    asked && covers(asked, surface) && covers(surface, asked) ? asked : { ...surface, requestId, ts: now };
  const pending = covers(before?.approved, surface) ? undefined : request;
  return { ...before, nodeId, profile, lastConnectedAtMs: now, pending };
};

/** Earlier approvals stand, so a command that is unavailable for a while needs no second one. */
export const afterApproval = ({ pending, ...record }: NodeRecord, now: number): NodeRecord => {
  if (!pending) return record;
  const { caps = [], commands = [], createdAtMs = now } = record.approved ?? {};
  const surface = { caps: namesIn(caps, pending.caps), commands: namesIn(commands, pending.commands) };
  return { ...record, approved: { platform: pending.platform, ...surface, createdAtMs, approvedAtMs: now } };
};

/** Nothing is kept of a node that was never approved. */
export const afterRejection = (record: NodeRecord): NodeRecord | undefined =>
  record.approved && { ...record, pending: undefined };

/** The part of what a connection declares that has been approved. */
export const granted = (declared: Surface, approved: Surface | undefined): Surface => ({
  platform: approved?.platform ?? declared.platform,
  caps: declared.caps.filter((cap) => approved?.caps.includes(cap)),
  commands: declared.commands.filter((command) => approved?.commands.includes(command)),
});

const identityOf = ({ nodeId, profile, label }: NodeRecord) => ({
  nodeId,
  ...profile,
  displayName: label ?? profile.displayName,
});

/** An item of `node.pair.list`'s `pending`, and the payload of `node.pair.requested`. */
export const requestOf = (record: NodeRecord) =>
  record.pending && {
    ...identityOf(record),
    ...record.pending,
    requiredApproveScopes: scopesToApprove(record.pending.commands),
  };

export const pairedOf = (record: NodeRecord) =>
  record.approved && { ...identityOf(record), ...record.approved, lastConnectedAtMs: record.lastConnectedAtMs };

export type PairingRequest = NonNullable<ReturnType<typeof requestOf>>;
export type PairedNode = NonNullable<ReturnType<typeof pairedOf>>;

export interface Pairings {
  readonly pending: ReadonlyArray<PairingRequest>;
  readonly paired: ReadonlyArray<PairedNode>;
}
