/** Bringing a number into range, where `numbers.ts` would refuse it. */
import { asFiniteNumber } from "./numbers.js";

type Range = { min?: number; max?: number };

export const clampNumber = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));

export const clampInt = (value: number, min: number, max: number): number => clampNumber(Math.floor(value), min, max);

export const resolveIntegerOption = (value: unknown, fallback: number, range: Range = {}): number =>
  Math.min(range.max ?? Infinity, Math.max(range.min ?? -Infinity, Math.floor(asFiniteNumber(value) ?? fallback)));

export const resolveNonNegativeIntegerOption = (value: unknown, fallback: number): number =>
  resolveIntegerOption(value, fallback, { min: 0 });

export const resolveOptionalIntegerOption = (value: unknown, range?: Range): number | undefined =>
  asFiniteNumber(value) === undefined ? undefined : resolveIntegerOption(value, 0, range);

const MAX_HISTORY_LIMIT = 200;

/** How many earlier messages a prompt gets. The largest safe integer is a config's way to say "the default". */
export const resolvePromptHistoryLimit = (value?: unknown, fallback = 50): number =>
  resolveIntegerOption(value === Number.MAX_SAFE_INTEGER ? undefined : value, fallback, {
    min: 0,
    max: MAX_HISTORY_LIMIT,
  });

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const addSafeTimeoutDelayGraceMs = (delayMs: number, graceMs: number, options?: { minMs?: number }): number =>
  resolveIntegerOption(delayMs + graceMs, LONGEST_TIMER_MS, { min: options?.minMs ?? 1, max: LONGEST_TIMER_MS });
