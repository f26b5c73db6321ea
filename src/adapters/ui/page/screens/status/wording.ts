import { counted } from "../../../../../domain/text.js";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
  ["millisecond", 1],
] as const;

/** Such as "1 hour 30 minutes". It is exact, unless it is held to its `most` largest parts. */
export const spanText = (ms: number, most?: number): string =>
  UNITS.map(([unit, size], at) => [unit, Math.floor((ms % (UNITS[at - 1]?.[1] ?? Infinity)) / size)] as const)
    .filter(([, count]) => count > 0)
    .slice(0, most)
    .map(([unit, count]) => counted(count, unit))
    .join(" ") || "under a second";

const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const daysText = (day: string, weekday: string): string | undefined => {
  if (weekday === "*") return day === "*" ? "Every day" : /^\d+$/.test(day) ? `Day ${day} of each month` : undefined;
  if (day !== "*" || !/^[0-7](-[0-7])?(,[0-7](-[0-7])?)*$/.test(weekday)) return undefined;
  const named = weekday.replace(/\d/g, (digit) => DAYS[Number(digit)] ?? digit);
  return `Every ${named.replaceAll("-", " to ").replaceAll(",", ", ")}`;
};

/** The common kinds of expression, in words. Nothing for any other, so that the words are never wrong. */
export const cronText = (expr: string): string | undefined => {
  const [minute = "", hour = "", day = "", month, weekday = "", ...more] = expr.trim().split(/\s+/);
  if (month !== "*" || more.length > 0) return undefined;
  const isFixed = /^\d+$/.test(minute);
  if (isFixed && /^\d+$/.test(hour)) {
    const days = daysText(day, weekday);
    return days && `${days} at ${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  }
  if (![hour, day, weekday].every((field) => field === "*")) return undefined;
  if (isFixed) return `Every hour at :${minute.padStart(2, "0")}`;
  const step = minute === "*" ? 1 : Number(/^\*\/(\d+)$/.exec(minute)?.[1]);
  // Any other step is cut short at the hour.
  return 60 % step === 0 ? `Every ${counted(step, "minute")}` : undefined;
};
