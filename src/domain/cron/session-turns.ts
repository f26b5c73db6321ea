import type { Session } from "../config/agents.js";
import { all, matching, object, oneOf, optional, type Shape, text, where } from "../shape.js";
import { LAST_MS } from "./time.js";

/** The turns that bundled plugins schedule are ordinary jobs, found again by their declaration keys. */

interface SessionTurn {
  readonly sessionKey: string;
  readonly message: string;
  readonly at?: string | number | Date;
  readonly delayMs?: number;
  readonly cron?: string;
  readonly tz?: string;
  readonly agentId?: string;
  readonly name?: string;
  readonly tag?: string;
  readonly deliveryMode?: "announce" | "none";
  readonly deleteAfterRun?: boolean;
}

/** What is left out matches all. */
export interface TurnSelection {
  readonly sessionKey?: string;
  readonly pluginId?: string;
  readonly tag?: string;
}

const tag = matching(/^[^:\n]+$/, "must be text with no colon");
const isMs = (value: unknown): boolean => typeof value === "number" && value >= 0 && value <= LAST_MS;
const given = (value: unknown): boolean => value !== undefined && value !== null;

export const tagShape: Shape = object({ sessionKey: text, tag });

export const sessionTurnShape: Shape = all(
  object({
    sessionKey: text,
    message: text,
    at: optional(where((at) => typeof at === "string" || isMs(at?.valueOf()), "must be a time")),
    delayMs: optional(where(isMs, "must be a number that is not negative")),
    agentId: optional(text),
    name: optional(text),
    tag: optional(tag),
    deliveryMode: optional(oneOf("announce", "none")),
  }),
  where((value) => {
    const { at, delayMs, cron } = value as SessionTurn;
    return [at, delayMs, cron].filter(given).length === 1;
  }, "must have one of at, delayMs and cron"),
  where((value) => {
    const { cron, deleteAfterRun } = value as SessionTurn;
    return !(cron && deleteAfterRun);
  }, "cannot have deleteAfterRun beside cron"),
);

const MARK = "session-turn";

export const keyPrefixOf = ({ sessionKey }: TurnSelection): string => `${MARK}\n${sessionKey ? `${sessionKey}\n` : ""}`;

export const isSelected = (declarationKey: string, selection: TurnSelection): boolean => {
  const [, , pluginId, keyTag] = declarationKey.split("\n");
  return (selection.pluginId ?? pluginId) === pluginId && (selection.tag?.trim() ?? keyTag) === keyTag;
};

export const jobForTurn = (
  turn: SessionTurn,
  { sessionKey, agentId, pluginId }: Session & { readonly pluginId: string },
  freshId: string,
  now: number,
): object => {
  const { at, delayMs = 0, cron, tz, deliveryMode, deleteAfterRun } = turn;
  const label = turn.tag?.trim();
  const once = typeof at === "string" ? at : new Date(at ?? now + delayMs).toISOString();
  return {
    name: ["plugin", pluginId, ...(label ? ["tag", label] : []), sessionKey, turn.name?.trim() ?? freshId].join(":"),
    declarationKey: [MARK, sessionKey, pluginId, label, freshId].join("\n"),
    agentId,
    sessionTarget: `session:${sessionKey}`,
    schedule: given(cron) ? { kind: "cron", expr: cron, tz } : { kind: "at", at: once },
    payload: { kind: "agentTurn", message: turn.message },
    // The answer is in the session whether or not a channel gets it.
    delivery: { mode: deliveryMode ?? "announce", bestEffort: true },
    deleteAfterRun,
  };
};

/** The plugin that scheduled a job, if the job is such a turn. */
export const schedulerOf = (declarationKey = ""): string | undefined =>
  declarationKey.startsWith(keyPrefixOf({})) ? declarationKey.split("\n")[2] : undefined;
