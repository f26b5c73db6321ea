import type { Settings } from "../config/settings.js";
import { DAY_MS, parseDuration } from "../cron/time.js";
import type { SessionEntry } from "./entry.js";

/** Which sessions have been kept for long enough. */

const MAX_STATELESS = 1_000;

/** How the key of a stateless request's session goes on after `agent:<id>:`. A run's id ends it. */
export const STATELESS_PREFIX = "openai:chatcmpl_";
const STATELESS = new RegExp(`^agent:[^:]+:${STATELESS_PREFIX}[0-9a-f-]{36}$`);
const CRON_RUN = /^agent:[^:]+:cron:.+:run:/;

/** It holds for each agent's sessions apart. */
interface Rule {
  readonly keptMs: number;
  readonly most: number;
  /** One that was used this lately stays, whatever the other two say. */
  readonly sparedMs: number;
  readonly onlyWarns: boolean;
}

/** `oneOff` has the limits of `ordinary`, and a count of its own. */
export type Rules = Readonly<Record<"stateless" | "ordinary" | "oneOff", Rule | undefined>>;

export type Candidate = Pick<SessionEntry, "agentId" | "sessionKey" | "updatedAt"> & { readonly rule: Rule };

const days = (given: string | number | false | undefined): number => (given && parseDuration(String(given), "d")) || 0;

/** A deletion is for good, so no limit under `session.maintenance` has a default, and none is enforced unasked. */
export const rulesOf = ({ gateway, session }: Settings): Rules => {
  const retention = gateway?.http?.endpoints?.chatCompletions?.sessionRetention;
  const statelessMs = retention === undefined ? DAY_MS : retention && parseDuration(retention, "h");
  const { mode, pruneAfter, maxEntries, preserveRecent } = session?.maintenance ?? {};
  const limits = {
    keptMs: days(pruneAfter) || Infinity,
    most: maxEntries ?? Infinity,
    sparedMs: days(preserveRecent),
    onlyWarns: mode !== "enforce",
  };
  const ordinary = days(pruneAfter) || maxEntries ? limits : undefined;
  return {
    stateless: statelessMs ? { keptMs: statelessMs, most: MAX_STATELESS, sparedMs: 0, onlyWarns: false } : undefined,
    ordinary,
    oneOff: ordinary && { ...ordinary },
  };
};

/** A main session and a channel's chat have none. A stateless one that someone has labelled is an ordinary one. */
export const ruleFor = (rules: Rules, entry: SessionEntry): Rule | undefined => {
  const { agentId, sessionKey, chatType, deliveryContext, label } = entry;
  if (sessionKey === `agent:${agentId}:main` || chatType || deliveryContext) return undefined;
  if (!label && STATELESS.test(sessionKey)) return rules.stateless ?? rules.oneOff;
  return CRON_RUN.test(sessionKey) ? rules.oneOff : rules.ordinary;
};

/** Those that are past their rule, the oldest first. Rules count apart, so many requests push out no conversation. */
export const overdue = (candidates: ReadonlyArray<Candidate>, now: number): ReadonlyArray<Candidate> => {
  const counts = new Map<Rule, Map<string, number>>();
  return candidates
    .toSorted((a, b) => b.updatedAt - a.updatedAt)
    .filter(({ agentId, updatedAt, rule }) => {
      const byAgent = counts.get(rule) ?? new Map<string, number>();
      const place = (byAgent.get(agentId) ?? 0) + 1;
      counts.set(rule, byAgent.set(agentId, place));
      const age = now - updatedAt;
      return age >= rule.sparedMs && (age > rule.keptMs || place > rule.most);
    })
    .reverse();
};
