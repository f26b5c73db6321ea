/** Reading the arguments of a channel's message actions. */

import { isRecord } from "../../../../domain/data.js";
import { asDateTimestampMs, asFiniteNumber, parseStrictFiniteNumber } from "../coerce/numbers.js";
import { normalizeOptionalString, normalizeStringifiedOptionalString, readStringValue } from "../coerce/strings.js";
import { readStringOrNumberParam } from "./params.js";
import { ToolInputError } from "./tool-input-error.js";

type Args = Record<string, unknown>;

export interface ChannelToolSend {
  to: string;
  accountId?: string | null;
  threadId?: string | null;
  threadImplicit?: boolean;
  /** The message is not to go to the thread that the conversation is in. */
  threadSuppressed?: boolean;
}

/** Where a tool call sends a message, if that is what it does. */
export const extractToolSend = (args: Args, expectedAction = "sendMessage"): ChannelToolSend | null => {
  const to = readStringValue(args.to);
  if (normalizeOptionalString(args.action) !== expectedAction || !to) return null;
  return {
    to,
    accountId: readStringValue(args.accountId)?.trim(),
    threadId: normalizeStringifiedOptionalString(asFiniteNumber(args.threadId) ?? readStringValue(args.threadId)),
    ...((args.threadId === null || args.topLevel === true) && { threadSuppressed: true }),
  };
};

export const resolveReactionMessageId = (params: {
  args: Args;
  toolContext?: { currentMessageId?: string | number };
}): string | number | undefined =>
  readStringOrNumberParam(params.args, "messageId") ?? params.toolContext?.currentMessageId;

export const listTokenSourcedAccounts = <Account extends { tokenSource?: string | null }>(
  accounts: readonly Account[],
): Account[] => accounts.filter(({ tokenSource }) => tokenSource !== "none");

type Gate<Key> = (key: Key, defaultValue?: boolean) => boolean;

/** Open where any account's gate is. */
export const createUnionActionGate = <Account, Key extends string>(
  accounts: readonly Account[],
  createGate: (account: Account) => Gate<Key>,
): Gate<Key> => {
  const gates = accounts.map((account) => createGate(account));
  return (key, defaultValue = true) => gates.some((gate) => gate(key, defaultValue));
};

export const resolvePollMaxSelections = (optionCount: number, allowMultiselect: boolean | undefined): number =>
  allowMultiselect ? Math.max(2, optionCount) : 1;

export const assertMediaNotDataUrl = (media: string): void => {
  if (/^data:/i.test(media.trim()))
    throw new ToolInputError("Media cannot be a data: URL. Pass the bytes as `buffer`.");
};

interface AvailableTag {
  id?: string;
  name: string;
  moderated?: boolean;
  emoji_id?: string | null;
  emoji_name?: string | null;
}

const isTextOrNull = (value: unknown): value is string | null => value === null || typeof value === "string";

/** A forum's tags. Never an empty list, which would erase those it has. */
export const parseAvailableTags = (raw: unknown): AvailableTag[] | undefined => {
  const tags = (Array.isArray(raw) ? raw : [])
    .filter(isRecord)
    .flatMap(({ id, name, moderated, emoji_id, emoji_name }) =>
      typeof name === "string"
        ? {
            ...(typeof id === "string" && { id }),
            name,
            ...(typeof moderated === "boolean" && { moderated }),
            ...(isTextOrNull(emoji_id) && { emoji_id }),
            ...(isTextOrNull(emoji_name) && { emoji_name }),
          }
        : [],
    );
  return tags.length > 0 ? tags : undefined;
};

/** Numbers below this are seconds. */
const MILLISECONDS_FROM = 1e12;

const millisecondsOf = (raw: unknown): number | undefined => {
  if (raw instanceof Date) return raw.getTime();
  const number = parseStrictFiniteNumber(raw);
  if (number === undefined) return typeof raw === "string" ? Date.parse(raw) : undefined;
  return Math.round(number < MILLISECONDS_FROM ? number * 1000 : number);
};

/** Adds the time in two forms that a model reads alike on every channel. Those that are there already stay. */
export const withNormalizedTimestamp = <T extends Args>(
  value: T,
  rawTimestamp: unknown,
): T & { timestampMs?: number; timestampUtc?: string } => {
  const ms = asDateTimestampMs(millisecondsOf(rawTimestamp));
  if (ms === undefined) return value;
  return {
    ...value,
    timestampMs: asFiniteNumber(value.timestampMs) ?? ms,
    timestampUtc: normalizeOptionalString(value.timestampUtc) ?? new Date(ms).toISOString(),
  };
};
