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
