/** Plans whose use is counted against a quota for a window of time. */

import type { ProviderUsageSnapshot } from "../../../../../domain/contract/provider-hooks.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { definedFields, lowered } from "../../../../../domain/data.js";
import { parseDateStringTimestampMs } from "../../coerce/dates.js";
import { parseStrictFiniteNumber } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { recordsIn } from "../fields.js";
import { usageFrom } from "./fetch.js";
import { clampPercent } from "./snapshot.js";

type UsageWindow = ProviderUsageSnapshot["windows"][number];

const usageWindow = (label: string, percent: unknown, resetAt?: number): UsageWindow =>
  definedFields({ label, usedPercent: clampPercent(Number(percent)), resetAt });

const ZAI_UNITS: Readonly<Record<number, string>> = { 1: "d", 3: "h", 5: "m" };

const zaiWindow = ({ type, unit, number, percentage, nextResetTime }: Open): UsageWindow[] => {
  const span = ZAI_UNITS[unit] ? `${number}${ZAI_UNITS[unit]}` : "Limit";
  const label = type === "TOKENS_LIMIT" ? `Tokens (${span})` : type === "TIME_LIMIT" && "Monthly";
  return label ? [usageWindow(label, percentage, parseDateStringTimestampMs(nextResetTime))] : [];
};

export const fetchZaiUsage = usageFrom({
  provider: "zai",
  url: "https://api.z.ai/api/monitor/usage/quota/limit",
  read: ({ success, code, msg, data }) =>
    success === true && code === 200
      ? {
          windows: recordsIn(data?.limits).flatMap(zaiWindow),
          plan: normalizeOptionalString(data?.planName ?? data?.plan),
        }
      : { error: normalizeOptionalString(msg) ?? "API error" },
});

export const fetchClaudeUsage = usageFrom({
  provider: "anthropic",
  url: "https://api.anthropic.com/api/oauth/usage",
  init: { headers: { "anthropic-version": "2023-06-01", "anthropic-beta": "oauth-2025-04-20" } },
  read: ({ five_hour, seven_day, seven_day_sonnet: sonnet, seven_day_opus: opus, extra_usage: extra }) => {
    const quotas: Record<string, Open> = {
      "5h": five_hour,
      Week: seven_day,
      ...(sonnet ? { Sonnet: sonnet } : { Opus: opus }),
    };
    const windows = Object.entries(quotas).flatMap(([label, quota]) =>
      quota?.utilization === undefined
        ? []
        : usageWindow(label, quota.utilization, parseDateStringTimestampMs(quota.resets_at)),
    );
    if (!extra?.is_enabled || !(extra.monthly_limit >= 0 && extra.used_credits >= 0)) return { windows };
    const [used, limit, unit] = [
      extra.used_credits / 100,
      extra.monthly_limit / 100,
      extra.currency?.toUpperCase() ?? "USD",
    ];
    return { windows, billing: [{ type: "budget", used, limit, unit, period: "month" }] };
  },
});

const codexWindow = ({ limit_window_seconds: seconds, used_percent, reset_at }: Open): UsageWindow => {
  const hours = Math.round(seconds / 3600);
  const label = hours >= 168 ? "Week" : hours >= 24 ? "Day" : `${hours}h`;
  return usageWindow(label, used_percent, reset_at ? reset_at * 1000 : undefined);
};

export const fetchCodexUsage = (
  token: string,
  accountId: string | undefined,
  timeoutMs: number,
  fetchFn: typeof fetch,
): Promise<ProviderUsageSnapshot> =>
  usageFrom({
    provider: "openai",
    url: "https://chatgpt.com/backend-api/wham/usage",
    init: { headers: accountId ? { "ChatGPT-Account-Id": accountId } : {} },
    tokenExpiredStatuses: [401, 403],
    read: ({ rate_limit: limits, plan_type, credits }) => {
      const amount = parseStrictFiniteNumber(credits?.balance);
      return {
        windows: recordsIn([limits?.primary_window, limits?.secondary_window]).map(codexWindow),
        plan: normalizeOptionalString(plan_type),
        ...(amount !== undefined && { billing: [{ type: "balance", amount, unit: "credits" }] }),
      };
    },
  })(token, timeoutMs, fetchFn);

/** Each family of models is as used as its most used member. */
const geminiWindows = ({ buckets }: Open): UsageWindow[] =>
  ["Pro", "Flash"].flatMap((family) => {
    const own = recordsIn(buckets).filter(({ modelId }) => lowered(modelId).includes(lowered(family)));
    const left = Math.min(...own.map(({ remainingFraction = 1 }) => remainingFraction));
    return own.length > 0 ? usageWindow(family, (1 - left) * 100) : [];
  });

export const fetchGeminiUsage = (
  token: string,
  timeoutMs: number,
  fetchFn: typeof fetch,
  provider: string,
): Promise<ProviderUsageSnapshot> =>
  usageFrom({
    provider,
    url: "https://cloudcode-pa.googleapis.com/v1internal:retrieveUserQuota",
    init: { method: "POST", body: "{}", headers: { "Content-Type": "application/json" } },
    read: (body) => ({ windows: geminiWindows(body) }),
  })(token, timeoutMs, fetchFn);
