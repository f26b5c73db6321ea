/** What each release of Claude can do, whichever provider serves it. */
import type { ProviderThinkingProfile } from "../../../../../domain/contract/provider-hooks.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { lowered } from "../../../../../domain/data.js";
import { thinkingProfile } from "./thinking.js";

export type ClaudeModelRef = Open<{ id?: string; params?: Record<string, unknown> }>;

/** The id without a gateway's prefix. A deployment may have any name, and say which model it is in `canonicalModelId`. */
export const resolveClaudeModelIdentity = ({ id, params }: ClaudeModelRef): string => {
  const name = (lowered(params?.canonicalModelId) || lowered(id)).replace(/^anthropic\//, "").replace(/[._\s]+/g, "-");
  return /(?:^|[-/])(claude-.*)/.exec(name)?.[1] ?? name;
};

const nameOf = (model: ClaudeModelRef): string =>
  resolveClaudeModelIdentity(model).replace(/^opus(?:-5)?$/, "claude-opus-5");

const isOneOf = (releases: string): ((model: ClaudeModelRef) => boolean) => {
  const pattern = new RegExp(`^claude-(?:${releases})(?![a-z0-9])`);
  return (model) => pattern.test(nameOf(model));
};

const identityIf =
  (release: string) =>
  (model: ClaudeModelRef): string | undefined =>
    isOneOf(release)(model) ? nameOf(model) : undefined;

export const resolveClaudeFable5ModelIdentity = identityIf("fable-5");
export const resolveClaudeMythos5ModelIdentity = identityIf("mythos-5");
export const resolveClaudeOpus5ModelIdentity = identityIf("opus-5");
export const resolveClaudeSonnet5ModelIdentity = identityIf("sonnet-5");

const FIFTH = "(?:opus|sonnet|fable|mythos)-5";

export const supportsClaudeAdaptiveThinking = isOneOf(`opus-4-[678]|sonnet-4-6|${FIFTH}|mythos-preview`);
export const supportsClaude1MContext = supportsClaudeAdaptiveThinking;
export const supportsClaudeNativeMaxEffort = isOneOf(`opus-4-[678]|sonnet-4-6|${FIFTH}`);
export const supportsClaudeNativeXhighEffort = isOneOf(`opus-4-[78]|${FIFTH}`);
export const supportsClaudeFastMode = isOneOf("opus-4-8|opus-5");
export const requiresClaudeDefaultSampling = isOneOf(`opus-4-[78]|${FIFTH}|mythos-preview`);
export const requiresClaudeMandatoryAdaptiveThinking = isOneOf("opus-5-5|fable-5|mythos-5|mythos-preview");
/** Such a model ties its thinking to all that came before it, so earlier turns may only be added to. */
export const bindsClaudeThinkingPrefix = isOneOf("opus-5-5|fable-5-1");

export const isClaudeAdaptiveThinkingDefaultModelId = (id: string): boolean =>
  isOneOf("opus-4-6|sonnet-4-6|mythos-preview")({ id });

/** A map that the provider published stands. */
export const resolveClaudeNativeThinkingLevelMap = (model: ClaudeModelRef): Record<string, string | null> | undefined =>
  model.thinkingLevelMap ??
  (supportsClaudeNativeMaxEffort(model)
    ? { xhigh: supportsClaudeNativeXhighEffort(model) ? "xhigh" : null, max: "max" }
    : undefined);

const BASIC = ["off", "minimal", "low", "medium", "high"];
const EVERY = [...BASIC, "xhigh", "adaptive", "max"];
const ALWAYS_ON = ["low", "medium", "high", "xhigh", "max"];

/** The first row that fits counts. */
const PROFILES: ReadonlyArray<readonly [releases: string, levels: string[], defaultLevel: string]> = [
  ["opus-5-5|fable-5", ALWAYS_ON, "medium"],
  ["mythos-5", ALWAYS_ON, "high"],
  ["mythos-preview", [...BASIC.slice(1), "adaptive"], "adaptive"],
  ["opus-5|sonnet-5", EVERY, "high"],
  ["opus-4-[78]", EVERY, "off"],
  ["opus-4-6|sonnet-4-6", [...BASIC, "adaptive"], "adaptive"],
];

export const resolveClaudeThinkingProfile = (
  id: string,
  params?: Record<string, unknown>,
  options?: { includeNativeMax?: boolean },
): ProviderThinkingProfile => {
  const model = { id, params };
  const [, levels = BASIC, defaultLevel] = PROFILES.find(([releases]) => isOneOf(releases)(model)) ?? [];
  const addsMax = options?.includeNativeMax && supportsClaudeNativeMaxEffort(model);
  return {
    ...thinkingProfile(addsMax ? [...levels, "max"] : levels, defaultLevel),
    ...(!levels.includes("off") && { preserveWhenCatalogReasoningFalse: true }),
  };
};

/** The effort to send for a thinking level. A level that the model lacks is `high`. */
export const resolveAnthropicThinkingEffort = (model: ClaudeModelRef, level: string | undefined): string => {
  if (level === undefined) return isOneOf("opus-5-5|fable-5")(model) ? "medium" : "high";
  const mapped = resolveClaudeNativeThinkingLevelMap(model)?.[level];
  if (typeof mapped === "string") return mapped;
  if (level === "medium") return level;
  return ["high", "xhigh", "max"].includes(level) ? "high" : "low";
};

const keepsThinking = isOneOf(`opus-4-[5-8]|sonnet-4-6|${FIFTH}|mythos-preview`);

/** Whether the thinking of earlier turns is left out of a request. */
export const dropsThinking = (model: ClaudeModelRef): boolean =>
  nameOf(model).startsWith("claude-") && !keepsThinking(model);
