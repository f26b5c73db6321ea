/** Takes out of a model's answer what was never meant for its reader. */

import { replaceOutsideCode } from "../../../../../domain/messaging/code-regions.js";
import { stripBlocks, tagPattern } from "./blocks.js";
import { stripReasoningTagsFromText, trimAs } from "./reasoning.js";
import { stripReplayedToolText, stripToolCalls } from "./tool-calls.js";

const PROFILES = {
  delivery: { trim: "both" },
  "final-answer-delivery": { trim: "both", scope: "leading" },
  history: { trim: "none" },
  "internal-scaffolding": { trim: "start", mode: "preserve", keepsReplays: true },
  "tool-progress": { trim: "both", keepsProgress: true },
} as const;

export type AssistantVisibleTextSanitizerProfile = keyof typeof PROFILES;

const MEMORIES = tagPattern("relevant[-_]memories");
const CONTROL_TOKEN = /<[|｜][^|｜<>\n]*[|｜]>/g;
const PROGRESS_LINE = /^(?:⚠️ )?🛠️ (?:[A-Z][a-z]{1,20}:|`).*\n?/gmu;

export const sanitizeAssistantVisibleTextWithProfile = (
  text: string,
  profile: AssistantVisibleTextSanitizerProfile = "delivery",
): string => {
  if (!text) return text;
  const rules = PROFILES[profile];
  let rest = replaceOutsideCode(text, CONTROL_TOKEN, ({ index, 0: token }) =>
    /^[\p{L}\p{N}]{2}$/u.test(text.charAt(index - 1) + text.charAt(index + token.length)) ? " " : "",
  );
  rest = stripToolCalls(stripBlocks(stripReasoningTagsFromText(rest, rules), MEMORIES).text);
  if (!("keepsProgress" in rules)) rest = replaceOutsideCode(rest, PROGRESS_LINE, () => "");
  if (!("keepsReplays" in rules)) rest = stripReplayedToolText(rest);
  return rules.trim === "start" && rest === text ? text : trimAs(rest, rules.trim);
};

export const sanitizeAssistantVisibleText = (text: string): string => sanitizeAssistantVisibleTextWithProfile(text);

export const sanitizeAssistantVisibleTextWithOptions = (text: string, options?: { trim?: "none" | "both" }): string =>
  sanitizeAssistantVisibleTextWithProfile(text, options?.trim === "none" ? "history" : "delivery");

export const stripAssistantInternalScaffolding = (text: string): string =>
  sanitizeAssistantVisibleTextWithProfile(text, "internal-scaffolding");
