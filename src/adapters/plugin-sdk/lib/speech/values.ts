import { rm } from "node:fs/promises";
import type { Open } from "../../../../domain/contract/values.js";
import { isText, lowered } from "../../../../domain/data.js";
import { asFiniteNumberInRange, type NumberRange, parseStrictFiniteNumber } from "../coerce/numbers.js";

export const requireInRange = (value: number, min: number, max: number, label: string): void => {
  if (asFiniteNumberInRange(value, { min, max }) === undefined)
    throw new Error(`${label} must be between ${min} and ${max}`);
};

/** Nothing for a blank one. Any other that does not fit throws. */
const spelt =
  (pattern: RegExp, rule: string) =>
  (given?: string): string | undefined => {
    if (lowered(given) && !pattern.test(lowered(given))) throw new Error(rule);
    return lowered(given) || undefined;
  };

export const normalizeLanguageCode = spelt(/^[a-z]{2}$/, "languageCode must be two letters of ISO 639-1, such as en");

export const normalizeApplyTextNormalization = spelt(
  /^(auto|on|off)$/,
  "applyTextNormalization must be auto, on or off",
);

export const normalizeSeed = (seed?: number | null): number | undefined => {
  if (seed === undefined || seed === null) return undefined;
  requireInRange(Math.floor(seed), 0, 2 ** 32 - 1, "seed");
  return Math.floor(seed);
};

/** The first that is not blank. */
export const resolveSpeechProviderApiKey = (...candidates: unknown[]): string | undefined =>
  candidates.find(isText)?.trim();

/** Removes a folder later, unless the process ends first. */
export const scheduleCleanup = (tempDir: string, delayMs = 5 * 60_000): void => {
  setTimeout(() => rm(tempDir, { recursive: true, force: true }).catch(() => {}), delayMs).unref();
};

/** One `key=value` of a `[[tts:…]]` directive, with what the config lets a model change. */
export type DirectiveToken = Open<{ key: string; value: string; policy: Open; currentOverrides?: Open }>;

export interface DirectiveResult {
  handled: boolean;
  overrides?: Record<string, unknown>;
  warnings?: string[];
}

export const parseSpeechDirectiveNumberOverride = (params: {
  ctx: DirectiveToken;
  overrideKey: string;
  range: NumberRange;
  warning: (value: string) => string;
  mergeCurrentOverrides?: boolean;
}): DirectiveResult => {
  const { policy, value, currentOverrides } = params.ctx;
  if (!policy.allowVoiceSettings) return { handled: true };
  const number = asFiniteNumberInRange(parseStrictFiniteNumber(value), params.range);
  if (number === undefined) return { handled: true, warnings: [params.warning(value)] };
  return {
    handled: true,
    overrides: { ...(params.mergeCurrentOverrides && currentOverrides), [params.overrideKey]: number },
  };
};
