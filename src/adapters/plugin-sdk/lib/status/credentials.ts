/** What an inspected account says of its credentials: where each comes from and whether it is at hand, never its value. */
import { getIn } from "../../../../domain/data.js";
import { normalizeOptionalString } from "../coerce/strings.js";

const CREDENTIALS = ["token", "botToken", "appToken", "signingSecret", "userToken"] as const;
const SOURCE_KEYS = [...CREDENTIALS, "credential", "secret"].map((name) => `${name}Source`);
const STATUS_KEYS = CREDENTIALS.map((name) => `${name}Status` as const);

const statusOf = (account: unknown, key: string): string | undefined =>
  ["available", "configured_unavailable", "missing"].find((status) => status === getIn(account, [key]));

const knownStatuses = (account: unknown, keys: readonly string[]): string[] =>
  keys.flatMap((key) => statusOf(account, key) ?? []);

export const projectCredentialSnapshotFields = (account: unknown): Record<string, string> =>
  Object.fromEntries(
    [
      ...SOURCE_KEYS.map((key) => [key, normalizeOptionalString(getIn(account, [key]))]),
      ...STATUS_KEYS.map((key) => [key, statusOf(account, key)]),
    ].filter(([, value]) => value !== undefined),
  );

/** Whether any credential is configured, at hand or not. Nothing if the account does not say. */
export const resolveConfiguredFromCredentialStatuses = (account: unknown): boolean | undefined => {
  const statuses = knownStatuses(account, STATUS_KEYS);
  return statuses.length === 0 ? undefined : statuses.some((status) => status !== "missing");
};

/** Whether none of these is missing. Nothing if the account does not say. */
export const resolveConfiguredFromRequiredCredentialStatuses = (
  account: unknown,
  requiredKeys: typeof STATUS_KEYS,
): boolean | undefined => {
  const statuses = knownStatuses(account, requiredKeys);
  return statuses.length === 0 ? undefined : !statuses.includes("missing");
};
