import { asFiniteNumber } from "../coerce/numbers.js";
import { MAX_TIMER_TIMEOUT_SECONDS } from "../timing/delays.js";
import type { SearchConfigRecord } from "./types.js";

export const DEFAULT_SEARCH_COUNT = 5;
export const MAX_SEARCH_COUNT = 10;
export const DEFAULT_TIMEOUT_SECONDS = 30;
export const DEFAULT_CACHE_TTL_MINUTES = 15;

const fromOneTo = (max: number, value: unknown, fallback: number): number =>
  Math.min(Math.max(Math.floor(asFiniteNumber(value) ?? fallback), 1), max);

export const resolveSearchCount = (value: unknown, fallback: number): number =>
  fromOneTo(MAX_SEARCH_COUNT, value, fallback);

export const resolveTimeoutSeconds = (value: unknown, fallback: number): number =>
  fromOneTo(MAX_TIMER_TIMEOUT_SECONDS, value, fallback);

/** Zero and less mean the fallback, where `resolveTimeoutSeconds` makes them one second. */
export const resolvePositiveTimeoutSeconds = (value: unknown, fallback: number): number =>
  resolveTimeoutSeconds(typeof value === "number" && value > 0 ? value : undefined, fallback);

export const resolveCacheTtlMs = (minutes: unknown, fallbackMinutes: number): number =>
  Math.round(Math.max(asFiniteNumber(minutes) ?? fallbackMinutes, 0) * 60_000);

export const resolveSearchTimeoutSeconds = (searchConfig?: SearchConfigRecord): number =>
  resolveTimeoutSeconds(searchConfig?.timeoutSeconds, DEFAULT_TIMEOUT_SECONDS);

export const resolveSearchCacheTtlMs = (searchConfig?: SearchConfigRecord): number =>
  resolveCacheTtlMs(searchConfig?.cacheTtlMinutes, DEFAULT_CACHE_TTL_MINUTES);
