/** Finding the agent's name in a group's messages. */

import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { settingsOf } from "../../../../domain/messaging/channel-section.js";
import { normalizeTrimmedStringList } from "../coerce/lists.js";
import { normalizeLowercaseStringOrEmpty as lower, normalizeOptionalString } from "../coerce/strings.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { agentConfig } from "../routing/agents.js";
import { resolveGlobalSingleton } from "../state/shared.js";
import { escapeRegExp } from "../text/escape.js";
import { compileSafeRegexDetailed } from "./safe-regex.js";

export interface BuildMentionRegexesOptions {
  provider?: string;
  conversationId?: string | null;
  providerPolicy?: { mode?: "allow" | "deny"; allowIn?: string[]; denyIn?: string[] };
}

export type ResolveMentionPatternPolicyParams = BuildMentionRegexesOptions & { cfg?: OpenClawConfig; agentId?: string };

export const resolveMentionPatternPolicy = (params: ResolveMentionPatternPolicyParams) => {
  const policy = params.providerPolicy ?? settingsOf(params.cfg, params.provider ?? "").channel?.mentionPatterns;
  const names = (list: unknown) => normalizeTrimmedStringList(list).includes(params.conversationId?.trim() ?? "");
  const effectiveMode: "allow" | "deny" = policy?.mode === "deny" ? "deny" : "allow";
  const [allowMatched, denyMatched] = [names(policy?.allowIn), names(policy?.denyIn)];
  return {
    effectiveMode,
    allowMatched,
    denyMatched,
    enabled: !denyMatched && (effectiveMode === "allow" || allowMatched),
  };
};

const WORD = String.raw`[\p{L}\p{N}\p{M}\p{Pc}]`;
const EMOJI = /[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]|\uFE0F|\u200D/gu;

/** The name as a whole word, in any script. People leave out the emoji that adorn one. */
const namePattern = (name: string): string => {
  const words = (name.replace(EMOJI, " ").trim() || name).split(/\s+/).map(escapeRegExp);
  return `(?:@|(?<!${WORD}))${words.join(String.raw`[\s\p{Extended_Pictographic}\uFE0F]+`)}(?!${WORD})`;
};

const identityRegexes = (identity?: Open): RegExp[] => {
  const name = normalizeOptionalString(identity?.name);
  const emoji = normalizeOptionalString(identity?.emoji);
  const sources = [name && namePattern(name), emoji && escapeRegExp(normalizeMentionText(emoji))];
  return sources.flatMap((source) => (source ? [new RegExp(source, "iu")] : []));
};

const REFUSED = Symbol.for("chela.refusedMentionPatterns");

const configuredRegex = (pattern: string): RegExp[] => {
  // In JSON, "\b" is a backspace, which nobody means.
  const { regex, reason } = compileSafeRegexDetailed(pattern.replaceAll("\b", "\\b"), "i");
  if (regex) return [regex];
  const refused = resolveGlobalSingleton(REFUSED, () => new Set<string>());
  if (!refused.has(pattern)) {
    refused.add(pattern);
    createSubsystemLogger("mentions").warn(`The mention pattern ${JSON.stringify(pattern)} is not used: ${reason}.`);
  }
  return [];
};

/** The agent's own patterns, else those of `messages.groupChat`, else its name and emoji. */
export const buildMentionRegexes = (
  cfg: OpenClawConfig | undefined,
  agentId?: string,
  options?: BuildMentionRegexesOptions,
) => {
  if (!resolveMentionPatternPolicy({ ...options, cfg }).enabled) return [];
  const agent = cfg && agentId ? agentConfig(cfg, agentId) : undefined;
  const patterns = agent?.groupChat?.mentionPatterns ?? cfg?.messages?.groupChat?.mentionPatterns;
  return patterns ? normalizeTrimmedStringList(patterns).flatMap(configuredRegex) : identityRegexes(agent?.identity);
};

/** Without the invisible characters that clients put around names. */
export const normalizeMentionText = (text: string): string =>
  lower((text ?? "").replace(/[\u200B-\u200F\u202A-\u202E\u2060-\u206F]/g, ""));

export const matchesMentionPatterns = (text: string, regexes: ReadonlyArray<RegExp>): boolean => {
  const plain = normalizeMentionText(text);
  return regexes.some((regex) => plain.search(regex) >= 0);
};

export interface ExplicitMentionSignal {
  hasAnyMention: boolean;
  isExplicitlyMentioned: boolean;
  canResolveExplicit: boolean;
}

/** A voice message has no text, so its transcript is read. */
export const matchesMentionWithExplicit = (params: {
  text: string;
  mentionRegexes: RegExp[];
  explicit?: ExplicitMentionSignal;
  transcript?: string;
}): boolean =>
  params.explicit?.isExplicitlyMentioned === true ||
  matchesMentionPatterns(normalizeMentionText(params.text) || (params.transcript ?? ""), params.mentionRegexes);
