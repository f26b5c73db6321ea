import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { ResetPolicy } from "../../domain/sessions/settings.js";

const DEFAULT_HOUR = 4;

/** The last time that the host's wall clock showed `hour`. */
const lastStruck = (hour: number, now: number): number => {
  const today = new Date(now);
  const struck = (daysAgo: number): number =>
    new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo, hour).getTime();
  return struck(0) <= now ? struck(0) : struck(1);
};

/** Why the session must begin anew before its next message, if it must. */
export const staleness = (
  { mode, atHour, idleMinutes }: ResetPolicy,
  { createdAt, updatedAt, lastInteractionAt = updatedAt }: SessionEntry,
  now: number,
): "daily" | "idle" | undefined => {
  if (mode === "none") return undefined;
  const isDaily = mode === "daily" || (mode === undefined && atHour !== undefined);
  if (isDaily && createdAt < lastStruck(atHour ?? DEFAULT_HOUR, now)) return "daily";
  return idleMinutes && now - lastInteractionAt > idleMinutes * 60_000 ? "idle" : undefined;
};
