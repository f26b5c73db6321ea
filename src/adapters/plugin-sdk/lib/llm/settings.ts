import type { Usage } from "../../../../domain/contract/messages.js";
import type { StreamModel, StreamOptions } from "../../../../domain/contract/model-stream.js";
import { findHost } from "../host.js";

/** Fills in `usage.cost` from the model's prices, and gives it. */
export const calculateCost = ({ cost: prices }: Pick<StreamModel, "cost">, usage: Usage): Usage["cost"] => {
  const { cost } = usage;
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
    cost[kind] = (prices[kind] / 1_000_000) * usage[kind];
  }
  cost.total = cost.input + cost.output + cost.cacheRead + cost.cacheWrite;
  return cost;
};

const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

/** The nearest level that the model has: a higher one if there is any, else a lower one. */
export const clampThinkingLevel = ({ reasoning, thinkingLevelMap: map }: StreamModel, level: string): string => {
  const has = (name: string): boolean =>
    ["xhigh", "max"].includes(name) ? Boolean(map?.[name]) : map?.[name] !== null;
  const place = Math.max(0, LEVELS.indexOf(level));
  return (reasoning && (LEVELS.slice(place).find(has) ?? LEVELS.slice(0, place).findLast(has))) || "off";
};

export const clampReasoning = (effort: string | undefined): string | undefined =>
  effort === "xhigh" ? "high" : effort;

const BUDGETS: Record<string, number> = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, max: 32_768 };

/** What is kept for the answer when thinking would take all. */
const LEAST_ANSWER = 1024;

export const adjustMaxTokensForThinking = (
  baseMaxTokens: number | undefined,
  modelMaxTokens: number,
  level: string,
  customBudgets?: Record<string, number>,
): { maxTokens: number; thinkingBudget: number } => {
  const budget = { ...BUDGETS, ...customBudgets }[clampReasoning(level) ?? ""] ?? 0;
  const maxTokens = Math.min((baseMaxTokens ?? modelMaxTokens) + budget, modelMaxTokens);
  return { maxTokens, thinkingBudget: maxTokens > budget ? budget : Math.max(0, maxTokens - LEAST_ANSWER) };
};

const SHARED_OPTIONS = [
  ...[
    "temperature",
    "maxTokens",
    "responseFormat",
    "stop",
    "cacheRetention",
    "sessionId",
    "promptCacheKey",
    "metadata",
  ],
  ...["signal", "transport", "headers", "onPayload", "onResponse"],
  ...["timeoutMs", "firstEventTimeoutMs", "onFirstEventTimeout", "maxRetryDelayMs"],
];

/** The options that every transport takes. */
export const buildBaseOptions = (_model: StreamModel, options?: StreamOptions, apiKey?: string): StreamOptions => ({
  ...Object.fromEntries(SHARED_OPTIONS.map((name) => [name, options?.[name]])),
  apiKey: apiKey || options?.apiKey,
});

const KEY_VARIABLES = new Map([
  ["google", "GEMINI_API_KEY"],
  ["huggingface", "HF_TOKEN"],
]);

export const getEnvApiKey = (provider: string): string | undefined =>
  (findHost()?.env ?? process.env)[
    KEY_VARIABLES.get(provider) ?? `${provider.toUpperCase().replace(/\W/g, "_")}_API_KEY`
  ] || undefined;
