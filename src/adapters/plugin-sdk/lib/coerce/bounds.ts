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
