import type { CronJob } from "../../../../domain/cron/job.js";
import { isZone, parseDuration, parseInstant } from "../../../../domain/cron/time.js";
import { misuse } from "../../command-line.js";

/** Turns the flags of `cron add` and `cron edit` into a job's fields. The gateway judges those. */

type Text =
  | ("name" | "description" | "declarationKey" | "at" | "every" | "cron" | "tz" | "stagger" | "message" | "systemEvent")
  | ("session" | "sessionKey" | "agent" | "wake" | "model" | "thinking" | "timeoutSeconds" | "tools")
  | ("channel" | "to" | "account");

type Switch =
  | ("exact" | "deleteAfterRun" | "keepAfterRun" | "announce" | "deliver" | "bestEffortDeliver" | "disabled")
  | ("enable" | "disable" | "clearAgent" | "clearSessionKey" | "clearModel" | "clearThinking" | "clearTools");

export type JobFlags = Readonly<Partial<Record<Text, string> & Record<Switch, boolean>>>;

export const durationOf = (flag: string, text: string): number => {
  const ms = parseDuration(text);
  if (ms === undefined) throw misuse(`${flag} is not a duration: ${text}`, "Write it like 90s, 10m, 1h30m or 1d.");
  return ms;
};

export const countOf = (flag: string, text: string | undefined): number | undefined => {
  if (text === undefined || /^\d+$/.test(text)) return text === undefined ? text : Number(text);
  throw misuse(`${flag} is not a whole number: ${text}`, "Write it in digits.");
};

const timeOf = (text: string, zone: string | undefined): string => {
  if (zone !== undefined && !isZone(zone))
    throw misuse(`--tz is not a time zone: ${zone}`, "Write it like Europe/Paris.");
  const wait = parseDuration(text.replace(/^\+/, ""));
  const at = wait === undefined ? parseInstant(text, zone) : Date.now() + wait;
  if (at !== undefined) return new Date(at).toISOString();
  throw misuse(
    `--at is not a time${zone ? ` in ${zone}` : ""}: ${text}`,
    "Write it like 2030-01-31T09:00, or like 20m.",
  );
};

const scheduleOf = ({ at, every, cron, tz, stagger, exact }: JobFlags, old: CronJob["schedule"] | undefined) => {
  if (at !== undefined) return { kind: "at", at: timeOf(at, tz) };
  if (every !== undefined) return { kind: "every", everyMs: durationOf("--every", every) };
  const staggerMs = exact ? 0 : stagger === undefined ? stagger : durationOf("--stagger", stagger);
  const given = ifAny({ expr: cron, tz, staggerMs });
  if (!given || cron !== undefined || old?.kind === "cron") {
    return given && { ...(old?.kind === "cron" && old), kind: "cron", ...given };
  }
  throw misuse("--tz, --stagger and --exact need a cron expression.", "Add --cron.");
};

/** The members that are set, or nothing if none is. */
const ifAny = (fields: Record<string, unknown>): Record<string, unknown> | undefined => {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
};

const payloadOf = (flags: JobFlags) => {
  const turn = ifAny({
    message: flags.message,
    model: flags.clearModel ? null : flags.model,
    thinking: flags.clearThinking ? null : flags.thinking,
    timeoutSeconds: countOf("--timeout-seconds", flags.timeoutSeconds),
    toolsAllow: flags.clearTools ? null : flags.tools?.split(/[\s,]+/).filter(Boolean),
  });
  if (flags.systemEvent === undefined) return turn && { kind: "agentTurn", ...turn };
  if (turn) throw misuse("A system event has no model, thinking level, time limit or tools.", "Use --message.");
  return { kind: "systemEvent", text: flags.systemEvent };
};

const deliveryOf = ({ announce, deliver, channel, to, account, bestEffortDeliver }: JobFlags) => {
  const route = ifAny({ channel, to, accountId: account, bestEffort: bestEffortDeliver });
  if (announce && deliver === false) throw misuse("--announce and --no-deliver exclude each other.", "Give one.");
  return deliver === false
    ? { mode: "none", ...route }
    : announce || route
      ? { mode: "announce", ...route }
      : undefined;
};

/** Only what the flags name, or nothing if they name nothing. */
export const fieldsOf = (flags: JobFlags, old?: CronJob): Record<string, unknown> | undefined =>
  ifAny({
    name: flags.name,
    description: flags.description,
    declarationKey: flags.declarationKey,
    enabled: flags.disabled || flags.disable ? false : flags.enable,
    deleteAfterRun: flags.keepAfterRun ? false : flags.deleteAfterRun,
    agentId: flags.clearAgent ? null : flags.agent,
    sessionKey: flags.clearSessionKey ? null : flags.sessionKey,
    sessionTarget: flags.session,
    wakeMode: flags.wake,
    schedule: scheduleOf(flags, old?.schedule),
    payload: payloadOf(flags),
    delivery: deliveryOf(flags),
  });

/** The flags that the arguments of `cron add` stand for. */
export const withArguments = (flags: JobFlags, first?: string, message?: string): JobFlags => {
  if (first === undefined) return flags;
  const hasSchedule = (flags.at ?? flags.every ?? flags.cron) !== undefined;
  const [, interval] = /^every\s+(.*)/i.exec(first) ?? [];
  const isExpression = first.startsWith("@") || first.trim().split(/\s+/).length >= 5;
  const meant = hasSchedule ? "name" : interval ? "every" : isExpression ? "cron" : "at";
  if (flags[meant] !== undefined || (message !== undefined && (flags.message ?? flags.systemEvent) !== undefined)) {
    throw misuse("The name or the message is given twice.", "Give each as an argument or as an option.");
  }
  return { message, ...flags, [meant]: hasSchedule ? first : (interval ?? first) };
};
