/** For `messaging.resolveOutboundSessionRoute`: the session that a message belongs to when the agent writes first. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeOptionalLowercaseString, normalizeOptionalString } from "../coerce/strings.js";
import { buildOutboundBaseSessionKey } from "../routing/route.js";
import { type ChatType, parseThreadSessionSuffix, resolveThreadSessionKeys } from "../routing/session-keys.js";

type ThreadId = string | number;

interface Destination {
  recipientSessionExact?: boolean | "direct-alias" | "delivery-identity";
  peer: { kind: ChatType; id: string };
  chatType: ChatType;
  from: string;
  to: string;
  threadId?: ThreadId;
}

export interface ChannelOutboundSessionRoute extends Destination {
  sessionKey: string;
  baseSessionKey: string;
}

export interface ChannelOutboundSessionRouteParams {
  cfg: OpenClawConfig;
  agentId: string;
  accountId?: string | null;
  target: string;
  currentSessionKey?: string;
  resolvedTarget?: { to: string; kind: "user" | "group" | "channel"; display?: string; source: string };
  replyToId?: string | null;
  threadId?: ThreadId | null;
}

export interface ThreadAwareOutboundSessionRouteRecoveryContext {
  route: ChannelOutboundSessionRoute;
  currentBaseSessionKey: string;
  currentThreadId: string;
}

export type ThreadAwareOutboundSessionRouteThreadSource = "replyToId" | "threadId" | "currentSession";

type CanRecover = (context: ThreadAwareOutboundSessionRouteRecoveryContext) => boolean;

export const buildChannelOutboundSessionRoute = (
  params: Destination & { cfg: OpenClawConfig; agentId: string; channel: string; accountId?: string | null },
): ChannelOutboundSessionRoute => {
  const { recipientSessionExact, peer, chatType, from, to, threadId } = params;
  const sessionKey = buildOutboundBaseSessionKey(params);
  return {
    sessionKey,
    baseSessionKey: sessionKey,
    ...(recipientSessionExact !== undefined && { recipientSessionExact }),
    peer,
    chatType,
    from,
    to,
    ...(threadId !== undefined && { threadId }),
  };
};

/** The thread that the current session is in, if that is a thread of the route's own conversation. */
export const recoverCurrentThreadSessionId = (params: {
  route: ChannelOutboundSessionRoute;
  currentSessionKey?: string | null | undefined;
  canRecover?: CanRecover | undefined;
}): string | undefined => {
  const { route, canRecover = () => true } = params;
  const { baseSessionKey: base, threadId } = parseThreadSessionSuffix(params.currentSessionKey);
  if (!base || !threadId) return undefined;
  if (normalizeOptionalLowercaseString(base) !== normalizeOptionalLowercaseString(route.baseSessionKey))
    return undefined;
  return canRecover({ route, currentBaseSessionKey: base, currentThreadId: threadId }) ? threadId : undefined;
};

const asThreadId = (value: unknown): ThreadId | undefined =>
  Number.isFinite(value) ? (value as number) : normalizeOptionalString(value);

/** Puts a route in the first thread that `precedence` finds. */
export const buildThreadAwareOutboundSessionRoute = (params: {
  route: ChannelOutboundSessionRoute;
  replyToId?: ThreadId | null;
  threadId?: ThreadId | null;
  currentSessionKey?: string | null;
  precedence?: readonly ThreadAwareOutboundSessionRouteThreadSource[];
  useSuffix?: boolean;
  parentSessionKey?: string;
  normalizeThreadId?: (threadId: string) => string;
  canRecoverCurrentThread?: CanRecover;
}): ChannelOutboundSessionRoute => {
  const { route, precedence = ["replyToId", "threadId", "currentSession"] } = params;
  const currentSession = recoverCurrentThreadSessionId({ ...params, canRecover: params.canRecoverCurrentThread });
  const sources = { ...params, currentSession };
  const threadId = precedence.map((source) => asThreadId(sources[source])).find((id) => id !== undefined);
  const { sessionKey } = resolveThreadSessionKeys({
    ...params,
    baseSessionKey: route.baseSessionKey,
    threadId: typeof threadId === "number" ? String(Math.trunc(threadId)) : threadId,
  });
  return { ...route, sessionKey, ...(threadId !== undefined && { threadId }) };
};

/** `irc:#room` without its `irc:`. */
export const stripChannelTargetPrefix = (raw: string, ...providers: string[]): string => {
  const target = raw.trim();
  const prefix = providers
    .map((name) => `${name.trim().toLowerCase()}:`)
    .find((one) => target.toLowerCase().startsWith(one));
  return target.slice(prefix?.length).trim();
};

export const stripTargetKindPrefix = (raw: string): string =>
  raw.replace(/^(?:user|channel|group|conversation|room|dm):/i, "").trim();
