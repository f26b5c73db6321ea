import { DAY_MS, LAST_MS, type Offsets, offsetsIn } from "./time.js";

export type Schedule =
  | { readonly kind: "at"; readonly at: string }
  | { readonly kind: "every"; readonly everyMs: number; readonly anchorMs?: number }
  | { readonly kind: "cron"; readonly expr: string; readonly tz?: string; readonly staggerMs?: number };

/** The first wall time after `wall` that an expression matches. It knows nothing of zones. */
export type Matcher = (expr: string, wall: number) => number | undefined;

/** No zone changes its clocks and changes them back in so short a time. */
const STRIDE_MS = 7 * DAY_MS;

/** The first instant after `from`, and up to `to`, that has another offset. */
const changeBetween = (offsetAt: Offsets, from: number, to: number): number => {
  if (to - from <= 1) return to;
  const middle = Math.floor((from + to) / 2);
  return offsetAt(middle) === offsetAt(from)
    ? changeBetween(offsetAt, middle, to)
    : changeBetween(offsetAt, from, middle);
};

/** Whether the clocks have shown this time already, before they were put back. */
const isRepeat = (offsetAt: Offsets, instant: number): boolean => {
  const putBack = offsetAt(instant - DAY_MS) - offsetAt(instant);
  return putBack > 0 && offsetAt(instant - putBack) !== offsetAt(instant);
};

const namesHours = (expr: string): boolean =>
  expr.toLowerCase() !== "@hourly" && !/^\*(\/1)?$/.test(expr.split(/\s+/).at(-4) ?? "");

/**
 * An expression that names hours runs once for a time that comes twice, and at the change for one that is skipped. One
 * for every hour follows the clocks as they are, and so keeps its pace.
 */
const nextMatch = (match: Matcher, expr: string, offsetAt: Offsets, after: number): number | undefined => {
  for (let from = after; ; ) {
    const offset = offsetAt(from);
    const wall = match(expr, from + offset);
    if (wall === undefined) return undefined;
    const at = wall - offset;
    while (at - from > STRIDE_MS && offsetAt(from + STRIDE_MS) === offset) from += STRIDE_MS;
    const horizon = Math.min(at, from + STRIDE_MS);
    if (offsetAt(horizon) === offset) {
      if (!(namesHours(expr) && isRepeat(offsetAt, at))) return at;
      from = at;
      continue;
    }
    const change = changeBetween(offsetAt, from, horizon);
    const wallAtChange = change + offsetAt(change);
    const isSkipped = namesHours(expr) && wall < wallAtChange;
    const isAtChange = match(expr, wallAtChange - 1) === wallAtChange;
    if (isSkipped || (isAtChange && !(namesHours(expr) && isRepeat(offsetAt, change)))) return change;
    from = change;
  }
};

/** A job's own place in its stagger window, which never changes. */
const placeOf = (id: string, windowMs: number): number =>
  windowMs === 0 ? 0 : [...id].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 0) % windowMs;

/** The first time after `after` that is on a job's schedule. */
export const nextTime = (
  match: Matcher,
  { id, schedule }: { readonly id: string; readonly schedule: Schedule },
  after: number,
): number | undefined => {
  const ifAhead = (at: number | undefined) => (at !== undefined && at > after && at <= LAST_MS ? at : undefined);
  if (schedule.kind === "at") return ifAhead(Date.parse(schedule.at));
  if (schedule.kind === "every") {
    const { everyMs, anchorMs = 0 } = schedule;
    return ifAhead(anchorMs + Math.max(0, Math.floor((after - anchorMs) / everyMs) + 1) * everyMs);
  }
  const delay = placeOf(id, schedule.staggerMs ?? 0);
  const at = nextMatch(match, schedule.expr, offsetsIn(schedule.tz), after - delay);
  return ifAhead(at === undefined ? at : at + delay);
};
