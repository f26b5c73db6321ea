/** Building and reading session keys, which have the form `agent:<agent>:<rest>`. */

import { agentIdFrom, buildAgentMainSessionKey, normalizeAgentId } from "../../../../domain/messaging/agent-ids.js";
import { normalizeAccountId } from "../../account-id.js";
import { normalizeLowercaseStringOrEmpty as lower } from "../coerce/strings.js";

type Maybe = string | null | undefined;

export type ChatType = "direct" | "group" | "channel";
export type DmScope = "main" | "per-peer" | "per-channel-peer" | "per-account-channel-peer";
export type GroupScope = "main" | "per-group";

export interface RoutePeer {
  /** `dm` is the older spelling of `direct`. */
  kind: ChatType | "dm";
  id: string;
}

export const normalizeChatType = (raw?: Maybe): ChatType | undefined => {
  const kind = lower(raw);
  if (kind === "dm") return "direct";
  return kind === "direct" || kind === "group" || kind === "channel" ? kind : undefined;
};

/** Conversations whose ids differ by case alone. Folding those would put two rooms in one session. */
const CASE_SENSITIVE = /^(?:matrix:(?:group|channel)|signal:group):/i;

const foldCase = (rest: string): string => {
  const kept = rest.slice(CASE_SENSITIVE.exec(rest)?.[0].length ?? rest.length);
  return rest.slice(0, rest.length - kept.length).toLowerCase() + kept;
};

const conversationKey = (channel: string, kind: string, id: Maybe): string =>
  foldCase(`${channel}:${kind}:${id?.trim() || "unknown"}`);

/** The name under which `identityLinks` lists the peer, by its bare id or as `<channel>:<id>`. */
const linkedName = (links: Record<string, string[]> | undefined, channel: string, id: string): string | undefined =>
  Object.entries(links ?? {}).find(
    ([name, ids]) =>
      name.trim() && Array.isArray(ids) && ids.some((one) => [id, `${channel}:${id}`].includes(lower(one))),
  )?.[0];

export const buildAgentSessionKey = (params: {
  agentId: string;
  mainKey?: string;
  channel: string;
  accountId?: Maybe;
  peer?: RoutePeer | null;
  dmScope?: DmScope;
  groupScope?: GroupScope;
  identityLinks?: Record<string, string[]>;
}): string => {
  const { peer, dmScope } = params;
  const main = buildAgentMainSessionKey(params);
  if (!peer) return main;
  const agent = `agent:${normalizeAgentId(params.agentId)}`;
  const channel = lower(params.channel) || "unknown";
  const kind = normalizeChatType(peer.kind) ?? peer.kind;
  const peerId = String(peer.id ?? "");
  if (kind !== "direct")
    return params.groupScope === "main" ? main : `${agent}:${conversationKey(channel, kind, peerId)}`;
  const id = lower(peerId) || "unknown";
  const direct = `direct:${lower(linkedName(params.identityLinks, channel, id) ?? id)}`;
  if (dmScope === "per-peer") return `${agent}:${direct}`;
  if (dmScope === "per-channel-peer") return `${agent}:${channel}:${direct}`;
  if (dmScope === "per-account-channel-peer")
    return `${agent}:${channel}:${normalizeAccountId(params.accountId)}:${direct}`;
  return main;
};

export const buildGroupHistoryKey = (params: {
  channel: string;
  accountId?: Maybe;
  peerKind: "group" | "channel";
  peerId: string;
}): string => {
  const channel = lower(params.channel) || "unknown";
  const conversation = conversationKey(channel, params.peerKind, params.peerId).slice(channel.length);
  return `${channel}:${normalizeAccountId(params.accountId)}${conversation}`;
};

export interface ParsedAgentSessionKey {
  agentId: string;
  rest: string;
}

export const parseAgentSessionKey = (sessionKey: Maybe): ParsedAgentSessionKey | null => {
  const [, agent, rest] = /^agent:([^:]+):([^:].*)$/is.exec(sessionKey?.trim() ?? "") ?? [];
  return agent?.trim() && rest ? { agentId: lower(agent), rest: foldCase(rest) } : null;
};

/** A key without an agent belongs to `defaultAgentId`. A broken one belongs to nobody. */
export const resolveAgentIdFromSessionKey = (sessionKey: Maybe, defaultAgentId?: string): string => {
  const isScoped = lower(sessionKey).startsWith("agent:");
  const owner = isScoped ? parseAgentSessionKey(sessionKey)?.agentId : defaultAgentId?.trim();
  if (owner) return normalizeAgentId(owner);
  const message = "The session key names no agent. Use the form agent:<id>:<name>, or pass a default agent.";
  throw Object.assign(new Error(message), { code: "session_key_invalid" });
};

export const normalizeAgentIdStrict = (
  value: Maybe,
): { ok: true; value: string } | { ok: false; error: "unrepresentable" } => {
  const id = agentIdFrom(value);
  return id ? { ok: true, value: id } : { ok: false, error: "unrepresentable" };
};

const restOf = (sessionKey: Maybe): string => parseAgentSessionKey(sessionKey)?.rest ?? "";

const isOfKind = (sessionKey: Maybe, kind: string): boolean =>
  (restOf(sessionKey) || lower(sessionKey)).startsWith(`${kind}:`);

export const isCronSessionKey = (sessionKey: Maybe): boolean => restOf(sessionKey).startsWith("cron:");

export const isSubagentSessionKey = (sessionKey: Maybe): boolean => isOfKind(sessionKey, "subagent");

export const isAcpSessionKey = (sessionKey: Maybe): boolean => isOfKind(sessionKey, "acp");

export const isIncognitoSessionKey = (sessionKey: Maybe): boolean =>
  /^(?:dashboard|subagent):incognito-[^:]+$/.test(restOf(sessionKey));

export const parseThreadSessionSuffix = (
  sessionKey: Maybe,
): { baseSessionKey: string | undefined; threadId: string | undefined } => {
  const key = sessionKey?.trim() || undefined;
  const [, base = key, thread] = /^(.*):thread:(.*)$/is.exec(key ?? "") ?? [];
  return { baseSessionKey: base, threadId: thread?.trim() || undefined };
};

export const resolveThreadSessionKeys = (params: {
  baseSessionKey: string;
  threadId?: Maybe;
  parentSessionKey?: string;
  useSuffix?: boolean;
  normalizeThreadId?: (threadId: string) => string;
}): { sessionKey: string; parentSessionKey?: string } => {
  const { baseSessionKey, parentSessionKey, useSuffix = true, normalizeThreadId = lower } = params;
  const thread = params.threadId?.trim();
  if (!thread) return { sessionKey: baseSessionKey };
  const sessionKey = useSuffix ? `${baseSessionKey}:thread:${normalizeThreadId(thread)}` : baseSessionKey;
  return { sessionKey, parentSessionKey };
};

export const normalizeOutboundThreadId = (value?: string | number | null): string | undefined => {
  if (typeof value === "number") return Number.isFinite(value) ? String(Math.trunc(value)) : undefined;
  return value?.trim() || undefined;
};
