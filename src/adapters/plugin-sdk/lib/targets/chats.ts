/** Targets of phone-like services, such as `sms:+15550100` and `chat_id:7`. */

import type { Entries } from "../access/types.js";
import { normalizeStringEntries } from "../coerce/lists.js";
import { invalidTarget } from "./messaging.js";

export type ParsedChatTarget =
  | { kind: "chat_id"; chatId: number }
  | { kind: "chat_guid"; chatGuid: string }
  | { kind: "chat_identifier"; chatIdentifier: string };

export type ParsedChatAllowTarget = ParsedChatTarget | { kind: "handle"; handle: string };

export interface ServicePrefix<Service extends string> {
  prefix: string;
  service: Service;
}

type Text = { trimmed: string; lower: string };

export type ChatTargetPrefixesParams = Text & Record<`chat${"Id" | "Guid" | "Identifier"}Prefixes`, string[]>;

const after = ({ trimmed }: Text, prefix: string): string => trimmed.slice(prefix.length).trim();

/** One reading for each prefix that the text has. It is null if the rest is not of that kind. */
const readings = (params: ChatTargetPrefixesParams): Array<ParsedChatTarget | null> => {
  const read = (prefixes: string[], parse: (rest: string) => ParsedChatTarget | null) =>
    prefixes
      .filter((prefix) => params.lower.startsWith(prefix))
      .map((prefix) => (after(params, prefix) ? parse(after(params, prefix)) : null));
  return [
    ...read(params.chatIdPrefixes, (rest) =>
      /^[+-]?\d+$/.test(rest) && Number.isSafeInteger(Number(rest)) ? { kind: "chat_id", chatId: Number(rest) } : null,
    ),
    ...read(params.chatGuidPrefixes, (chatGuid) => ({ kind: "chat_guid", chatGuid })),
    ...read(params.chatIdentifierPrefixes, (chatIdentifier) => ({ kind: "chat_identifier", chatIdentifier })),
  ];
};

export const parseChatAllowTargetPrefixes = (params: ChatTargetPrefixesParams): ParsedChatTarget | null =>
  readings(params).find(Boolean) ?? null;

export const parseChatTargetPrefixesOrThrow = (params: ChatTargetPrefixesParams): ParsedChatTarget | null => {
  const [first] = readings(params);
  if (first === null)
    throw invalidTarget(`${JSON.stringify(params.trimmed)} names no chat. Put its id after the prefix.`);
  return first ?? null;
};

interface ServiceLookup<Service extends string, Target> extends Text {
  servicePrefixes: Array<ServicePrefix<Service>>;
  parseTarget: (remainder: string) => Target;
}

export const resolveServicePrefixedTarget = <Service extends string, Target>(
  params: ServiceLookup<Service, Target> & { isChatTarget: (remainderLower: string) => boolean },
): { kind: "handle"; to: string; service: Service } | Target | null => {
  const found = params.servicePrefixes.find(({ prefix }) => params.lower.startsWith(prefix));
  if (!found) return null;
  const to = after(params, found.prefix);
  if (!to) throw invalidTarget(`${found.prefix} names nobody. Put an address after it.`);
  return params.isChatTarget(to.toLowerCase())
    ? params.parseTarget(to)
    : { kind: "handle", to, service: found.service };
};

export const resolveServicePrefixedChatTarget = <Service extends string, Target>(
  params: ServiceLookup<Service, Target> & ChatTargetPrefixesParams & { extraChatPrefixes?: string[] },
) => {
  const { chatIdPrefixes, chatGuidPrefixes, chatIdentifierPrefixes, extraChatPrefixes = [] } = params;
  const prefixes = [...chatIdPrefixes, ...chatGuidPrefixes, ...chatIdentifierPrefixes, ...extraChatPrefixes];
  return resolveServicePrefixedTarget({
    ...params,
    isChatTarget: (rest) => prefixes.some((prefix) => rest.startsWith(prefix)),
  });
};

interface AllowLookup<Target> extends Text {
  servicePrefixes: Array<{ prefix: string }>;
  parseAllowTarget: (remainder: string) => Target;
}

export const resolveServicePrefixedAllowTarget = <Target>(
  params: AllowLookup<Target>,
): Target | { kind: "handle"; handle: string } | null => {
  const found = params.servicePrefixes.find(({ prefix }) => params.lower.startsWith(prefix));
  if (!found) return null;
  const rest = after(params, found.prefix);
  return rest ? params.parseAllowTarget(rest) : { kind: "handle", handle: "" };
};

export const resolveServicePrefixedOrChatAllowTarget = <Target extends ParsedChatAllowTarget>(
  params: AllowLookup<Target> & ChatTargetPrefixesParams,
) => (resolveServicePrefixedAllowTarget(params) ?? parseChatAllowTargetPrefixes(params)) as Target | null;

export interface ChatSenderAllowParams {
  allowFrom: Entries;
  sender: string;
  chatId?: number | null;
  chatGuid?: string | null;
  chatIdentifier?: string | null;
  allowConversationTargets?: boolean | null;
}

interface Matcher {
  normalizeSender: (sender: string) => string;
  parseAllowTarget: (entry: string) => ParsedChatAllowTarget;
}

/** An entry that names a chat admits everyone in it, so it counts only if the caller says so. */
export const isAllowedParsedChatSender = (params: ChatSenderAllowParams & Matcher): boolean => {
  const entries = normalizeStringEntries(params.allowFrom);
  const sender = params.normalizeSender(params.sender);
  const names = (target: ParsedChatAllowTarget): boolean => {
    if (target.kind === "handle") return sender !== "" && target.handle === sender;
    if (params.allowConversationTargets !== true) return false;
    if (target.kind === "chat_id") return target.chatId === params.chatId;
    if (target.kind === "chat_guid") return target.chatGuid === (params.chatGuid?.trim() || undefined);
    return target.chatIdentifier === (params.chatIdentifier?.trim() || undefined);
  };
  return entries.includes("*") || entries.some((entry) => names(params.parseAllowTarget(entry)));
};

export const createAllowedChatSenderMatcher =
  (matcher: Matcher & { allowConversationTargets?: boolean }) =>
  (input: ChatSenderAllowParams): boolean =>
    isAllowedParsedChatSender({
      ...input,
      ...matcher,
      allowConversationTargets: input.allowConversationTargets ?? matcher.allowConversationTargets,
    });
