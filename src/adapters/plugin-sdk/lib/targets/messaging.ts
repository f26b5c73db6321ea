/** Targets such as `user:42`, `@ann` and `<#123>`. */

import { normalizeLowercaseStringOrEmpty, normalizeOptionalString } from "../coerce/strings.js";

export type MessagingTargetKind = "user" | "channel";

export interface MessagingTarget {
  kind: MessagingTargetKind;
  id: string;
  raw: string;
  normalized: string;
}

export interface MessagingTargetParseOptions {
  defaultKind?: MessagingTargetKind;
  ambiguousMessage?: string;
}

type Prefix = { prefix: string; kind: MessagingTargetKind };
type Grammar = { pattern: RegExp; errorMessage: string };

export const invalidTarget = (message: string): Error =>
  Object.assign(new Error(message), { code: "channel_target_invalid" });

export const normalizeTargetId = (kind: MessagingTargetKind, id: string): string =>
  normalizeLowercaseStringOrEmpty(`${kind}:${id}`);

export const buildMessagingTarget = (kind: MessagingTargetKind, id: string, raw: string): MessagingTarget => ({
  kind,
  id,
  raw,
  normalized: normalizeTargetId(kind, id),
});

export const ensureTargetId = ({ candidate, pattern, errorMessage }: Grammar & { candidate: string }): string => {
  if (candidate.search(pattern) < 0) throw invalidTarget(errorMessage);
  return candidate;
};

export const parseTargetMention = (params: { raw: string; mentionPattern: RegExp; kind: MessagingTargetKind }) => {
  const id = params.raw.match(params.mentionPattern)?.[1];
  return id ? buildMessagingTarget(params.kind, id, params.raw) : undefined;
};

export const parseTargetPrefix = ({ raw, prefix, kind }: Prefix & { raw: string }) => {
  const id = raw.startsWith(prefix) && raw.slice(prefix.length).trim();
  return id ? buildMessagingTarget(kind, id, raw) : undefined;
};

export const parseTargetPrefixes = ({ raw, prefixes }: { raw: string; prefixes: Prefix[] }) =>
  prefixes.map((prefix) => parseTargetPrefix({ ...prefix, raw })).find(Boolean);

export const parseAtUserTarget = ({ raw, ...grammar }: Grammar & { raw: string }) =>
  raw.startsWith("@")
    ? buildMessagingTarget("user", ensureTargetId({ ...grammar, candidate: raw.slice(1).trim() }), raw)
    : undefined;

export const parseMentionPrefixOrAtUserTarget = (params: {
  raw: string;
  mentionPattern: RegExp;
  prefixes: Prefix[];
  atUserPattern: RegExp;
  atUserErrorMessage: string;
}): MessagingTarget | undefined =>
  parseTargetMention({ ...params, kind: "user" }) ??
  parseTargetPrefixes(params) ??
  parseAtUserTarget({ raw: params.raw, pattern: params.atUserPattern, errorMessage: params.atUserErrorMessage });

export const requireTargetKind = (params: {
  platform: string;
  target: MessagingTarget | undefined;
  kind: MessagingTargetKind;
}) => {
  const { platform, target, kind } = params;
  if (target?.kind !== kind) throw invalidTarget(`${platform} needs a ${kind} here. Write it as ${kind}:<id>.`);
  return target.id;
};

interface Resolution {
  input: string;
  resolved: boolean;
  id?: string;
  name?: string;
  note?: string;
}

export const buildUnresolvedTargetResults = (inputs: string[], note: string): Resolution[] =>
  inputs.map((input) => ({ input, resolved: false, note }));

export const resolveTargetsWithOptionalToken = async <Found>(params: {
  token?: string | null;
  inputs: string[];
  missingTokenNote: string;
  resolveWithToken: (params: { token: string; inputs: string[] }) => Promise<Found[]>;
  mapResolved: (entry: Found) => Resolution;
}): Promise<Resolution[]> => {
  const token = normalizeOptionalString(params.token);
  if (!token) return buildUnresolvedTargetResults(params.inputs, params.missingTokenNote);
  return (await params.resolveWithToken({ token, inputs: params.inputs })).map(params.mapResolved);
};
