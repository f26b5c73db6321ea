/** How a channel's identifiers are written, and how far each can be trusted. */

import { getIn } from "../../../../../domain/data.js";

const STRENGTHS = ["mutable", "unverified", "asserted", "verified"] as const;

export type IdentifierAuthentication = (typeof STRENGTHS)[number];

/** A word that is no strength meets nothing, and is met by nothing. */
export const meetsIdentifierAuthentication = (actual: IdentifierAuthentication, minimum: IdentifierAuthentication) =>
  STRENGTHS.includes(minimum) && STRENGTHS.indexOf(actual) >= STRENGTHS.indexOf(minimum);

export const weakerOf = (one: IdentifierAuthentication, other: IdentifierAuthentication) =>
  STRENGTHS.indexOf(one) <= STRENGTHS.indexOf(other) ? one : other;

export const strongestOf = (claims: ReadonlyArray<IdentifierAuthentication>) =>
  STRENGTHS.findLast((strength) => claims.includes(strength));

export type ChannelIngressIdentifierKind = "stable-id" | "username" | "email" | "phone" | "role" | `plugin:${string}`;

type Normalizer = (value: string) => string | null | undefined;

export interface ChannelIngressIdentityField {
  key?: string;
  kind?: ChannelIngressIdentifierKind;
  normalize?: Normalizer;
  normalizeEntry?: Normalizer;
  normalizeSubject?: Normalizer;
  authentication?: IdentifierAuthentication | ((value: string) => IdentifierAuthentication | undefined);
  dangerous?: boolean | ((value: string) => boolean | undefined);
  sensitivity?: "normal" | "pii";
}

export type ChannelIngressIdentityAlias = ChannelIngressIdentityField & { key: string };

export interface ChannelIngressIdentitySubjectInput {
  stableId?: string | number | null;
  aliases?: Record<string, string | number | null | undefined>;
  authentication?: Record<string, IdentifierAuthentication | undefined>;
}

interface Claim {
  kind: ChannelIngressIdentifierKind;
  value: string;
  authentication?: IdentifierAuthentication;
  dangerous?: boolean;
  sensitivity?: "normal" | "pii";
}

export interface Subject {
  identifiers: Array<Claim & { opaqueId: string }>;
}

export type Entry = Claim & { opaqueEntryId: string; identityFieldKey?: string; wildcard?: boolean };

export type ListContext = "dm" | "group" | "route" | "command";

export interface ChannelIngressIdentityDescriptor {
  primary: ChannelIngressIdentityField;
  aliases?: ReadonlyArray<ChannelIngressIdentityAlias>;
  isWildcardEntry?: (value: string) => boolean;
  matchEntry?: (params: { subject: Subject; entry: Entry; context: ListContext }) => boolean | undefined;
  resolveEntryId?: (params: { entry: string; entryIndex: number; fieldKey: string; fieldIndex: number }) => string;
  resolveParticipant?: (
    subject: ChannelIngressIdentitySubjectInput,
  ) => { domain: string; idKind: string; id: string } | undefined;
}

type Identity = ChannelIngressIdentityDescriptor;

export type StableChannelIngressIdentityParams = ChannelIngressIdentityField &
  Omit<Identity, "primary"> & { entryIdPrefix?: string };

export const defineStableChannelIngressIdentity = (params: StableChannelIngressIdentityParams = {}): Identity => {
  const { entryIdPrefix, resolveEntryId, aliases, isWildcardEntry, matchEntry, resolveParticipant, ...primary } =
    params;
  return {
    primary,
    aliases,
    isWildcardEntry,
    matchEntry,
    resolveParticipant,
    resolveEntryId:
      resolveEntryId ?? (entryIdPrefix ? ({ entryIndex }) => `${entryIdPrefix}-${entryIndex + 1}` : undefined),
  };
};

type Field = ChannelIngressIdentityField & { key: string; kind: ChannelIngressIdentifierKind };

const fieldsOf = ({ primary, aliases = [] }: Identity): [Field, ...Field[]] => [
  { ...primary, key: primary.key ?? "stableId", kind: primary.kind ?? "stable-id" },
  ...aliases.map((alias): Field => ({ ...alias, kind: alias.kind ?? `plugin:${alias.key}` })),
];

export const strengthOf = (claim: Pick<Claim, "authentication" | "dangerous">): IdentifierAuthentication =>
  claim.authentication ?? (claim.dangerous ? "mutable" : "asserted");

const claimOf = (field: Field, raw: string, value: string): Claim => {
  const dangerous = typeof field.dangerous === "function" ? field.dangerous(raw) : field.dangerous;
  const stated = typeof field.authentication === "function" ? field.authentication(raw) : field.authentication;
  const authentication = strengthOf({ authentication: stated, dangerous });
  return { kind: field.kind, value, authentication, dangerous, sensitivity: field.sensitivity };
};

const normalized = (normalize: Normalizer | undefined, raw: string): string | undefined =>
  (normalize ? normalize(raw) : raw)?.trim() || undefined;

export const subjectOf = (identity: Identity, input: ChannelIngressIdentitySubjectInput): Subject => ({
  identifiers: fieldsOf(identity).flatMap((field, index) => {
    const raw = index === 0 ? input.stableId : getIn(input.aliases, [field.key]);
    const value = raw == null ? undefined : normalized(field.normalizeSubject ?? field.normalize, String(raw));
    if (value === undefined) return [];
    const claim = { ...claimOf(field, String(raw), value), opaqueId: field.key };
    if (!input.authentication) return [claim];
    // A message that grades its identifiers must grade each one that is to count.
    const stated = getIn(input.authentication, [field.key]) as IdentifierAuthentication | undefined;
    return [{ ...claim, authentication: stated ?? "unverified" }];
  }),
});

/** What one line of an allow-list means to each field that can read it. */
export const entriesOf = (identity: Identity, entry: string, entryIndex: number): Entry[] => {
  const fields = fieldsOf(identity);
  const idOf = (fieldKey: string, fieldIndex: number) =>
    identity.resolveEntryId?.({ entry, entryIndex, fieldKey, fieldIndex }) ?? `entry-${entryIndex + 1}:${fieldKey}`;
  if (identity.isWildcardEntry?.(entry) ?? entry === "*") {
    const [primary] = fields;
    const claim = claimOf(primary, entry, "*");
    return [{ ...claim, opaqueEntryId: idOf("wildcard", 0), identityFieldKey: primary.key, wildcard: true }];
  }
  return fields.flatMap((field, index) => {
    const value = normalized(field.normalizeEntry ?? field.normalize, entry);
    if (value === undefined) return [];
    return [{ ...claimOf(field, entry, value), opaqueEntryId: idOf(field.key, index), identityFieldKey: field.key }];
  });
};

export const identityEntryAuthenticationClassifier = (given: Identity | StableChannelIngressIdentityParams) => {
  const identity = "primary" in given ? given : defineStableChannelIngressIdentity(given);
  return (raw: string): IdentifierAuthentication | undefined =>
    strongestOf(entriesOf(identity, raw, 0).flatMap((entry) => (entry.wildcard ? [] : [strengthOf(entry)])));
};
