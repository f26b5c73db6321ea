import { createAnthropic } from "@ai-sdk/anthropic";
import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import { isText } from "../../../domain/data.js";
import type { ApiCall } from "../../../domain/models/call.js";
import type { ModelApi } from "../../../services/ports/model-apis.js";
import { bearer, effortOf } from "../dialect.js";
import { SDK_SETTINGS } from "../exchange.js";
import { sdkApi } from "../sdk-api.js";

const sdk = createAnthropic(SDK_SETTINGS);

const SMALLEST_BUDGET = 1024;
const BUDGETS: Readonly<Record<string, number>> = {
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 32_768,
};

/** Thinking is spent from `max_tokens`, so where the model's limit is known, the two share it. */
const budgeted = ({ request, route: { model, declared } }: ApiCall): { thinking?: number; answer: number } => {
  const answer = request.maxTokens ?? model.maxTokens;
  const limit = declared.maxTokens ?? Number.POSITIVE_INFINITY;
  const thinking = Math.min(BUDGETS[request.thinking ?? ""] ?? 0, limit - Math.min(answer, SMALLEST_BUDGET));
  return thinking < SMALLEST_BUDGET ? { answer } : { thinking, answer: Math.min(answer, limit - thinking) };
};

/** Nothing is cached unless it is marked. The next request then pays a tenth for all up to this one's end. */
const marked = (prompt: LanguageModelV3Prompt, { route: { params, provider } }: ApiCall): LanguageModelV3Prompt => {
  const retention = params.cacheRetention ?? (provider.isVendor ? "short" : "none");
  if (retention === "none") return prompt;
  const providerOptions = {
    anthropic: { cacheControl: { type: "ephemeral", ...(retention === "long" && { ttl: "1h" }) } },
  };
  return prompt.map((message, index) =>
    message.role === "system" || index === prompt.length - 1 ? { ...message, providerOptions } : message,
  );
};

/** From Claude 4.6 on, thinking is set by an effort. Earlier and other models take a budget, and get nothing here. */
const adaptiveEffort = (call: ApiCall): string | undefined => {
  const [, major, minor = 0] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/.exec(call.route.model.id) ?? [];
  const version = Number(`${major}.${minor}`);
  const level = version >= 4.6 ? effortOf(call) : undefined;
  return level === "minimal" ? "low" : level === "xhigh" && version === 4.6 ? "high" : level;
};

export const api: ModelApi = sdkApi({
  model: (id) => sdk.messages(id),
  path: (base) => `${base.replace(/\/v1$/, "")}/v1/messages`,
  authorize: (apiKey, { route }) => (route.provider.authHeader ? bearer(apiKey) : { "x-api-key": apiKey }),
  options: (call, usual) => {
    const { thinking: budgetTokens = 0, answer } = budgeted(call);
    const effort = adaptiveEffort(call);
    const thinking = effort ? { type: "adaptive" } : budgetTokens ? { type: "enabled", budgetTokens } : undefined;
    return {
      ...usual,
      prompt: marked(usual.prompt, call),
      // The SDK adds a budget itself.
      maxOutputTokens: effort ? answer + budgetTokens : answer,
      providerOptions: { anthropic: { thinking, effort } },
    };
  },
  hasImageResults: true,
  signatures: {
    read: ({ anthropic: { signature, redactedData } = {} }) => {
      if (isText(redactedData)) return { thinkingSignature: redactedData, redacted: true };
      return isText(signature) ? { thinkingSignature: signature } : undefined;
    },
    write: ({ thinkingSignature, redacted }) =>
      thinkingSignature ? { anthropic: { [redacted ? "redactedData" : "signature"]: thinkingSignature } } : undefined,
  },
});
