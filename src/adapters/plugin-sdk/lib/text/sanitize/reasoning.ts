import { replaceOutsideCode } from "../../../../../domain/messaging/code-regions.js";
import { stripBlocks, tagPattern } from "./blocks.js";

export type ReasoningTagMode = "strict" | "preserve";
export type ReasoningTagTrim = "none" | "start" | "both";

const REASONING = tagPattern("(?:antml:|mm:)?(?:think|thinking|thought|reasoning)|antthinking");
const FINAL = tagPattern("final");

export const trimAs = (text: string, trim: ReasoningTagTrim): string =>
  trim === "none" ? text : trim === "start" ? text.trimStart() : text.trim();

/**
 * Reasoning that is never closed is dropped, unless nothing else is left: some models open the tag and then answer.
 * `preserve` always keeps it, and with the `leading` scope a tag after visible text is only text.
 */
export const stripReasoningTagsFromText = (
  text: string,
  options: {
    mode?: ReasoningTagMode;
    trim?: ReasoningTagTrim;
    scope?: "all" | "leading";
    recoverUnclosed?: boolean;
  } = {},
): string => {
  if (!text) return text;
  const bare = replaceOutsideCode(text, FINAL, () => "");
  const { text: visible, unclosed } = stripBlocks(bare, REASONING, { mayStartOpen: true });
  let rest = "";
  if (unclosed && visible.trim() && options.scope === "leading") rest = unclosed.tag + unclosed.rest;
  else if (unclosed && (options.mode === "preserve" || (!visible.trim() && options.recoverUnclosed !== false))) {
    rest = stripBlocks(unclosed.rest, REASONING).text;
  }
  return visible + rest === text ? text : trimAs(visible + rest, options.trim ?? "both");
};
