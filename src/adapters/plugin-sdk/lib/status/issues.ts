/** For `status.collectStatusIssues`: what is wrong with a channel's accounts. */
import type { ChannelAccountSnapshot, ChannelStatusIssue } from "../../../../domain/contract/channels.js";
import { getIn, isRecord, isText } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID } from "../../account-id.js";
import { normalizeOptionalString } from "../coerce/strings.js";

const STANDARD_FIELDS = ["accountId", "enabled", "configured", "running", "connected"] as const;

export type AccountStatusSnapshot<Field extends string = never> = Record<
  (typeof STANDARD_FIELDS)[number] | Field,
  unknown
>;

type About = Pick<ChannelStatusIssue, "channel" | "accountId">;

type Row = { accountId?: unknown; enabled?: unknown; configured?: unknown };

export const readStatusIssueFields = <Field extends string>(
  value: unknown,
  fields: readonly Field[],
): Record<Field, unknown> | null =>
  isRecord(value)
    ? (Object.fromEntries(fields.map((field) => [field, getIn(value, [field])])) as Record<Field, unknown>)
    : null;

export const readAccountStatusSnapshot = <Field extends string>(
  value: unknown,
  extraFields: readonly Field[],
): AccountStatusSnapshot<Field> | null => readStatusIssueFields(value, [...STANDARD_FIELDS, ...extraFields]);

export const coerceStatusIssueAccountId = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" ? String(value) : undefined;

const idOf = (account: Row): string => normalizeOptionalString(account.accountId) ?? DEFAULT_ACCOUNT_ID;

export const resolveEnabledConfiguredAccountId = (account: Row): string | null =>
  account.enabled !== false && account.configured === true ? idOf(account) : null;

export const collectIssuesForEnabledAccounts = <Account extends Row>(params: {
  accounts: ChannelAccountSnapshot[];
  readAccount: (value: ChannelAccountSnapshot) => Account | null;
  collectIssues: (params: { account: Account; accountId: string; issues: ChannelStatusIssue[] }) => void;
}): ChannelStatusIssue[] => {
  const issues: ChannelStatusIssue[] = [];
  for (const snapshot of params.accounts) {
    const account = params.readAccount(snapshot);
    if (account && account.enabled !== false) params.collectIssues({ account, accountId: idOf(account), issues });
  }
  return issues;
};

export const collectStatusIssuesFromLastError = (
  channel: string,
  accounts: Array<{ accountId: string; lastError?: unknown }>,
): ChannelStatusIssue[] =>
  accounts.flatMap(({ accountId, lastError }) =>
    isText(lastError) ? [{ channel, accountId, kind: "runtime", message: `Its last error: ${lastError.trim()}` }] : [],
  );

/** For a channel with two credentials: says which of them an unconfigured account lacks. */
export const createDependentCredentialStatusIssueCollector =
  (options: {
    channel: string;
    /** The snapshot's field that says where the first credential comes from. */
    dependencySourceKey: string;
    missingPrimaryMessage: string;
    missingDependentMessage: string;
    isDependencyConfigured?: ((value: unknown) => boolean) | undefined;
  }) =>
  (accounts: Array<{ accountId?: string | null; configured?: boolean | null }>): ChannelStatusIssue[] => {
    const isConfigured = options.isDependencyConfigured ?? ((source) => isText(source) && source.trim() !== "none");
    return accounts
      .filter((account) => account.configured === false)
      .map((account) => ({
        channel: options.channel,
        accountId: account.accountId ?? "",
        kind: "config",
        message: isConfigured(getIn(account, [options.dependencySourceKey]))
          ? options.missingDependentMessage
          : options.missingPrimaryMessage,
      }));
  };

export const standardDmPolicyOpenIssue = (
  params: About & { channelLabel: string; configPath: string },
): ChannelStatusIssue => ({
  channel: params.channel,
  accountId: params.accountId,
  kind: "config",
  message: `Anyone on ${params.channelLabel} can write to the agent, since dmPolicy is "open".`,
  fix: `To choose who can, make ${params.configPath}.dmPolicy "allowlist" or "pairing".`,
});

export const standardNotConfiguredIssue = (params: About & { message: string; fix: string }): ChannelStatusIssue => {
  const { channel, accountId, message, fix } = params;
  return { channel, accountId, kind: "auth", message, fix };
};

type Match = { matchKey?: unknown; matchSource?: unknown };

/** Which entry of the config a conversation matched, and how. */
export const formatMatchMetadata = (match: Match): string | undefined => {
  const key = coerceStatusIssueAccountId(match.matchKey);
  const source = normalizeOptionalString(match.matchSource);
  return [key && `matchKey=${key}`, source && `matchSource=${source}`].filter(Boolean).join(" ") || undefined;
};

export const appendMatchMetadata = (message: string, match: Match): string => {
  const metadata = formatMatchMetadata(match);
  return metadata ? `${message} (${metadata})` : message;
};
