import type { PairingAccount } from "../contract/pairing.js";
import type { Stored } from "../storage/records.js";

/** One record for each account, with the entries of the senders who have been approved for it. */
export const APPROVED = "pairing/approved";

export const approvedKey = ({ channel, accountId }: PairingAccount): string =>
  JSON.stringify([channel.trim().toLowerCase(), accountId]);

export const approvedIn = (record: Stored | undefined): string[] => (record?.value as string[] | undefined) ?? [];
