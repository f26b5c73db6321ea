import type { Roster } from "../config/agents.js";
import type { Settings } from "../config/settings.js";
import { HEARTBEAT_TOKEN, stripHeartbeatToken } from "../messaging/tokens.js";
import type { HeartbeatSettings } from "./settings.js";
import { DAY_MS, isZone, MINUTE_MS, offsetsIn, parseDuration } from "./time.js";

export const ALL_IS_WELL = HEARTBEAT_TOKEN;

export const POLL_PROMPT = `This is a periodic check, and nobody has written to you. Do not take up old requests again. Report what needs attention now, or answer ${ALL_IS_WELL} if nothing does.`;

export const EVENT_PROMPT = `The system lines above have just come in. Act on them, and pass on any reminder to the user. Answer ${ALL_IS_WELL} if there is nothing to say.`;

interface Config {
  readonly settings: Settings;
  readonly roster: Roster;
}

export const heartbeatOf = ({ settings, roster }: Config, agentId: string): HeartbeatSettings => ({
  ...settings.agents?.defaults?.heartbeat,
  ...roster.agents.get(agentId)?.heartbeat,
});

/** Who has periodic heartbeats: the agents with a block of their own or, if none has one, the default agent. */
export const pacesOf = (config: Config): ReadonlyArray<{ readonly agentId: string; readonly everyMs: number }> => {
  const own = [...config.roster.agents].filter(([, agent]) => agent.heartbeat).map(([id]) => id);
  return (own.length > 0 ? own : [config.roster.defaultId]).flatMap((agentId) => {
    const { every } = heartbeatOf(config, agentId);
    const everyMs = every && parseDuration(every, "m");
    return everyMs ? [{ agentId, everyMs }] : [];
  });
};

/** From `start` up to `end`, over midnight if `end` is the earlier. */
export const isActiveAt = (hours: HeartbeatSettings["activeHours"], now: number, userZone?: string): boolean => {
  if (!hours) return true;
  const { start = "00:00", end = "24:00", timezone = "user" } = hours;
  const zone = [timezone === "user" ? userZone : timezone].find(isZone);
  const msOf = (time: string): number => (Number(time.slice(0, 2)) * 60 + Number(time.slice(3))) * MINUTE_MS;
  const time = (now + offsetsIn(zone)(now) + DAY_MS) % DAY_MS;
  return start <= end ? time >= msOf(start) && time < msOf(end) : time >= msOf(start) || time < msOf(end);
};

/** What an answer has to tell. Nothing, if it starts or ends with the token and has only a remark beside it. */
export const alertIn = (answer: string): string => stripHeartbeatToken(answer, { mode: "heartbeat" }).text;
