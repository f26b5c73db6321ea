/** Stops two bots that keep answering each other. */

import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import { resolveGlobalMap } from "../state/shared.js";

export interface PairLoopGuardConfig {
  enabled?: boolean;
  maxEventsPerWindow?: number;
  windowSeconds?: number;
  cooldownSeconds?: number;
}

export interface ChannelBotLoopProtectionFacts {
  scopeId: string;
  conversationId: string;
  senderId: string;
  receiverId: string;
  /** An event that is delivered again counts once. */
  eventId?: string;
  config?: PairLoopGuardConfig;
  defaultsConfig?: PairLoopGuardConfig;
  defaultEnabled: boolean;
  nowMs?: number;
}

export type PairLoopGuardResult = { suppressed: false } | { suppressed: true; cooldownUntilMs: number };

const DEFAULTS = { maxEventsPerWindow: 20, windowSeconds: 60, cooldownSeconds: 60 };

interface Pair {
  events: Array<{ at: number; id?: string }>;
  cooldownUntilMs: number;
  /** After this the record says nothing that a new one would not. */
  staleAt: number;
}

export const recordChannelBotPairLoopAndCheckSuppression = (
  facts: ChannelBotLoopProtectionFacts,
): PairLoopGuardResult => {
  const {
    scopeId,
    conversationId,
    senderId,
    receiverId,
    eventId,
    config,
    defaultsConfig,
    nowMs: now = Date.now(),
  } = facts;
  const isOn = facts.defaultEnabled && (config?.enabled ?? defaultsConfig?.enabled ?? true);
  if (!isOn || !(scopeId && conversationId && senderId && receiverId) || senderId === receiverId)
    return { suppressed: false };
  const limit = (name: keyof typeof DEFAULTS): number =>
    asPositiveFiniteNumber(config?.[name]) ?? asPositiveFiniteNumber(defaultsConfig?.[name]) ?? DEFAULTS[name];

  const pairs = resolveGlobalMap<string, Pair>(Symbol.for("chela.inbound.botPairs"));
  for (const [key, { staleAt }] of pairs) if (staleAt <= now) pairs.delete(key);
  const key = JSON.stringify([scopeId, conversationId, ...[senderId, receiverId].sort()]);
  const pair = pairs.get(key) ?? { events: [], cooldownUntilMs: 0, staleAt: 0 };
  if (now < pair.cooldownUntilMs) return { suppressed: true, cooldownUntilMs: pair.cooldownUntilMs };

  const windowMs = limit("windowSeconds") * 1000;
  const events = pair.events.filter(({ at }) => at > now - windowMs);
  if (!eventId || !events.some(({ id }) => id === eventId)) events.push({ at: now, id: eventId });
  if (events.length <= limit("maxEventsPerWindow")) {
    pairs.set(key, { events, cooldownUntilMs: 0, staleAt: now + windowMs });
    return { suppressed: false };
  }
  const cooldownUntilMs = now + limit("cooldownSeconds") * 1000;
  pairs.set(key, { events: [], cooldownUntilMs, staleAt: cooldownUntilMs });
  return { suppressed: true, cooldownUntilMs };
};
