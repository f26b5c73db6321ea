import type { ProviderUsageSnapshot } from "../../../../../domain/contract/provider-hooks.js";
import { getIn } from "../../../../../domain/data.js";
import { asNonNegativeFiniteNumber, parseStrictFiniteNumber } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";

export const PROVIDER_LABELS: Readonly<Record<string, string>> = {
  anthropic: "Claude",
  clawrouter: "ClawRouter",
  deepseek: "DeepSeek",
  "github-copilot": "Copilot",
  "google-gemini-cli": "Gemini",
  minimax: "MiniMax",
  openai: "OpenAI",
  openrouter: "OpenRouter",
  venice: "Venice",
  xai: "xAI",
  xiaomi: "Xiaomi",
  "xiaomi-token-plan": "Xiaomi Token Plan",
  zai: "z.ai",
};

export const clampPercent = (value: number): number => (Number.isFinite(value) ? Math.min(100, Math.max(0, value)) : 0);

export const parseProviderUsageNonNegativeNumber = (value: unknown): number | undefined =>
  asNonNegativeFiniteNumber(parseStrictFiniteNumber(value));

export const parseProviderUsageNonNegativeInteger = (value: unknown): number =>
  Math.trunc(parseProviderUsageNonNegativeNumber(value) ?? 0);

export const emptySnapshot = (provider: string): ProviderUsageSnapshot => ({
  provider,
  displayName: normalizeOptionalString(getIn(PROVIDER_LABELS, [provider])) ?? provider,
  windows: [],
});

export const buildUsageErrorSnapshot = (provider: string, error: string): ProviderUsageSnapshot => ({
  ...emptySnapshot(provider),
  error,
});

export const buildUsageHttpErrorSnapshot = (options: {
  provider: string;
  status: number;
  message?: string;
  tokenExpiredStatuses?: readonly number[];
}): ProviderUsageSnapshot => {
  const { provider, status } = options;
  if (options.tokenExpiredStatuses?.includes(status)) return buildUsageErrorSnapshot(provider, "Token expired");
  const message = normalizeOptionalString(options.message);
  return buildUsageErrorSnapshot(provider, message ? `HTTP ${status}: ${message}` : `HTTP ${status}`);
};
