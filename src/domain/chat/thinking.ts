import type { ThinkLevel } from "../contract/agents.js";

/** Each level, and the other words for it. Spaces, `-` and `_` do not count. */
const WORDS: Readonly<Record<ThinkLevel, ReadonlyArray<string>>> = {
  off: ["none"],
  minimal: ["min", "think"],
  low: ["on", "enable", "enabled", "thinkhard"],
  medium: ["mid", "med"],
  high: ["highest", "ultrathink"],
  xhigh: ["extrahigh"],
  adaptive: ["auto"],
  max: [],
  ultra: [],
};

export const THINKING_LEVELS = Object.keys(WORDS) as ReadonlyArray<ThinkLevel>;

export const normalizeThinkingLevel = (given: unknown): ThinkLevel | undefined => {
  const word = typeof given === "string" ? given.toLowerCase().replace(/[\s_-]+/g, "") : "";
  return THINKING_LEVELS.find((level) => level === word || WORDS[level].includes(word));
};
