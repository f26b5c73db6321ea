import { normalizeLowercaseStringOrEmpty } from "./strings.js";

const TRUTHY = ["true", "1", "yes", "on"];
const FALSY = ["false", "0", "no", "off"];

export const asBoolean = (value: unknown): boolean | undefined => (typeof value === "boolean" ? value : undefined);

/** A boolean, or a word for one in any case. `options` replaces the words. */
export const parseBooleanValue = (
  value: unknown,
  options: { truthy?: string[]; falsy?: string[] } = {},
): boolean | undefined => {
  const word = normalizeLowercaseStringOrEmpty(value);
  if (word === "") return asBoolean(value);
  if ((options.truthy ?? TRUTHY).includes(word)) return true;
  return (options.falsy ?? FALSY).includes(word) ? false : undefined;
};

export const normalizeFastMode = (raw?: unknown): boolean | "auto" | undefined =>
  ["auto", "automatic"].includes(normalizeLowercaseStringOrEmpty(raw))
    ? "auto"
    : parseBooleanValue(raw, {
        truthy: [...TRUTHY, "enable", "enabled", "fast"],
        falsy: [...FALSY, "disable", "disabled", "normal"],
      });
