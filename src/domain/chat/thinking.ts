import * as Either from "effect/Either";
import type { ThinkLevel } from "../contract/agents.js";
import type { Problem } from "../diagnostics/diagnostic.js";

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

/** A caller's level, which may be left out. */
export const readThinking = (given: string | undefined): Either.Either<ThinkLevel | undefined, Problem> => {
  const level = normalizeThinkingLevel(given);
  if (level || !given?.trim()) return Either.right(level);
  const fix = `Give one of ${THINKING_LEVELS.join(", ")}.`;
  return Either.left({ code: "request_invalid", message: "That thinking level is unknown.", fix });
};
