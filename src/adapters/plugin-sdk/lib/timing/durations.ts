export interface DurationFormat {
  decimals?: number;
  unit?: "s" | "seconds";
}

export const formatDurationSeconds = (ms: number, { decimals = 1, unit = "s" }: DurationFormat = {}): string => {
  if (!Number.isFinite(ms)) return "unknown";
  const seconds = Number((Math.max(ms, 0) / 1000).toFixed(Math.max(decimals, 0)));
  return unit === "seconds" ? `${seconds} seconds` : `${seconds}s`;
};

/** `500ms`, or from one second on `1.23s`. */
export const formatDurationPrecise = (ms: number, { decimals = 2, unit }: DurationFormat = {}): string =>
  Number.isFinite(ms) && Math.round(ms) < 1000
    ? `${Math.max(Math.round(ms), 0)}ms`
    : formatDurationSeconds(ms, { decimals, unit });

const UNITS = [
  ["y", 365 * 86_400],
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** The two largest units that are not zero: `2m5s`. Absent unless the time is positive. */
export const formatDurationCompact = (
  ms?: number | null,
  { spaced = false, showYears = false }: { spaced?: boolean; showYears?: boolean } = {},
): string | undefined => {
  if (!ms || ms < 0 || !Number.isFinite(ms)) return undefined;
  if (Math.round(ms) < 1000) return `${Math.round(ms)}ms`;
  let left = Math.round(ms / 1000);
  const parts = UNITS.slice(showYears ? 0 : 1).flatMap(([unit, seconds]) => {
    const count = Math.floor(left / seconds);
    left %= seconds;
    return count > 0 ? `${count}${unit}` : [];
  });
  return parts.slice(0, 2).join(spaced ? " " : "");
};

/** Rounded to one unit: `3m`. */
export const formatDurationHuman = (ms?: number | null, fallback = "n/a"): string => {
  if (ms == null || ms < 0 || !Number.isFinite(ms)) return fallback;
  if (Math.round(ms) < 1000) return `${Math.round(ms)}ms`;
  const count = (seconds: number): number => Math.round(ms / (seconds * 1000));
  if (count(1) < 60) return `${count(1)}s`;
  if (count(60) < 60) return `${count(60)}m`;
  return count(3600) < 24 ? `${count(3600)}h` : `${count(86_400)}d`;
};
