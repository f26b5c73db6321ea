/** How each release of Gemini is told how much to think. */
import { lowered } from "../../../../../domain/data.js";

const idMatches =
  (pattern: RegExp) =>
  (id: string | undefined): boolean =>
    pattern.test(lowered(id));

export const isGoogleGemini3ProModel = idMatches(/(?:^|\/)gemini-(?:3(?:\.\d+)?-pro|pro-latest)(?:-|$)/);
export const isGoogleGemini3FlashModel = idMatches(
  /(?:^|\/)gemini-(?:3(?:\.\d+)?-flash|flash(?:-lite)?-latest)(?:-|$)/,
);
export const isGoogleGemini25ThinkingBudgetModel = idMatches(/(?:^|\/)gemini-2\.5-/);
export const isGoogleThinkingRequiredModel = idMatches(/gemini-2\.5-pro/);

export const isGoogleGemini3ThinkingLevelModel = (id: string | undefined): boolean =>
  isGoogleGemini3ProModel(id) || isGoogleGemini3FlashModel(id);

const lacksMinimal = idMatches(/gemini-3\.(?:[7-9]|\d\d)/);

const LEVELS: Readonly<Record<string, string>> = {
  off: "MINIMAL",
  minimal: "MINIMAL",
  low: "LOW",
  medium: "MEDIUM",
  high: "HIGH",
  xhigh: "HIGH",
  max: "HIGH",
};

const levelOfBudget = (tokens = -1): string | undefined => {
  if (tokens <= 0) return tokens === 0 ? "MINIMAL" : undefined;
  return tokens <= 2048 ? "LOW" : tokens <= 8192 ? "MEDIUM" : "HIGH";
};

/** The nearest level that the model has. With none, the model decides. */
export const resolveGoogleGemini3ThinkingLevel = (params: {
  modelId?: string;
  thinkingLevel?: string;
  thinkingBudget?: number;
}): string | undefined => {
  const { modelId, thinkingLevel = "" } = params;
  if (thinkingLevel === "adaptive" || !isGoogleGemini3ThinkingLevelModel(modelId)) return undefined;
  const level = LEVELS[thinkingLevel] ?? levelOfBudget(params.thinkingBudget);
  const isPro = isGoogleGemini3ProModel(modelId);
  if (level === "MINIMAL" && (isPro || lacksMinimal(modelId))) return "LOW";
  return level === "MEDIUM" && isPro ? "HIGH" : level;
};
