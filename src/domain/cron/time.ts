export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

/** The end of the year 9999. */
export const LAST_MS = 253_402_300_799_999;

const UNITS = { ms: 1, s: 1_000, m: MINUTE_MS, h: 60 * MINUTE_MS, d: DAY_MS } as const;

/** Such as `90s`, `1.5h` or `1h30m`, in milliseconds. A bare number counts only if it has a `unit`. */
export const parseDuration = (given: string, unit: keyof typeof UNITS | "" = ""): number | undefined => {
  const text = given
    .trim()
    .toLowerCase()
    .replace(/^[\d.]+$/, `$&${unit}`);
  if (!/^(\d{1,15}(\.\d+)?(ms|s|m|h|d))+$/.test(text)) return undefined;
  const parts = [...text.matchAll(/([\d.]+)([a-z]+)/g)];
  const ms = parts.reduce((sum, [, count, name]) => sum + Number(count) * UNITS[name as keyof typeof UNITS], 0);
  return ms <= LAST_MS ? Math.round(ms) : undefined;
};

export const isZone = (timeZone: unknown): boolean => {
  try {
    return typeof timeZone === "string" && Boolean(new Intl.DateTimeFormat("en-US", { timeZone }));
  } catch {
    return false;
  }
};

/** How far a zone's clocks are ahead of UTC at an instant. An instant plus its offset is a wall time. */
export type Offsets = (instant: number) => number;

/** Without a name, the machine's zone. */
export const offsetsIn = (timeZone: string | undefined): Offsets => {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  return (instant) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
};

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;

/**
 * An ISO 8601 time. One with no offset is read in `zone`. If the zone has that time twice it is the first, and if it
 * skips it there is none.
 */
export const parseInstant = (text: string, zone = "UTC"): number | undefined => {
  const [, date, time = "00:00", offset] = ISO.exec(text.trim()) ?? [];
  const read = Date.parse(`${date}T${time}${offset ?? "Z"}`);
  // `Date.parse` takes the 30th of February for a day in March.
  if (!date || Number.isNaN(read) || !new Date(date).toISOString().startsWith(date)) return undefined;
  if (offset) return read;
  const offsetAt = offsetsIn(zone);
  return [read - offsetAt(read - DAY_MS), read - offsetAt(read + DAY_MS)].find((at) => at + offsetAt(at) === read);
};
