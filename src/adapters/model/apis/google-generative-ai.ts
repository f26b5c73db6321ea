import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { isText } from "../../../domain/data.js";
import type { ApiCall } from "../../../domain/models/call.js";
import type { ModelApi } from "../../../services/ports/model-apis.js";
import { bearer, effortOf } from "../dialect.js";
import { SDK_SETTINGS } from "../exchange.js";
import { sdkApi } from "../sdk-api.js";

const sdk = createGoogleGenerativeAI(SDK_SETTINGS);

/** Within the range of each Gemini 2.5 model. */
const BUDGETS: Readonly<Record<string, number>> = { minimal: 512, low: 2048, medium: 8192 };
const LARGEST_BUDGET = 24_576;

/** Gemini 2 takes a budget, and later models a level, of which Pro has no `minimal`. */
const thinkingOf = (call: ApiCall) => {
  const level = effortOf(call)?.toLowerCase();
  const { id } = call.route.model;
  if (!level) return undefined;
  if (/gemini-2/.test(id)) return { includeThoughts: true, thinkingBudget: BUDGETS[level] ?? LARGEST_BUDGET };
  const thinkingLevel = level === "xhigh" ? "high" : level === "minimal" && id.includes("-pro") ? "low" : level;
  return { includeThoughts: true, thinkingLevel };
};

export const api: ModelApi = sdkApi({
  model: (id) => sdk.chat(id),
  path: (base, { route: { model } }) => {
    const name = /^(?:models|tunedModels)\//.test(model.id) ? model.id : `models/${model.id}`;
    return `${base || "/v1beta"}/${name}:streamGenerateContent`;
  },
  query: { alt: "sse" },
  authorize: (apiKey, { route }) => (route.provider.authHeader ? bearer(apiKey) : { "x-goog-api-key": apiKey }),
  options: (call, usual) => ({ ...usual, providerOptions: { google: { thinkingConfig: thinkingOf(call) } } }),
  // Only from Gemini 3 on can a result hold one, and each model takes it from the user.
  hasImageResults: false,
  countsEarly: true,
  signatures: {
    read: ({ google: { thoughtSignature } = {} }) =>
      isText(thoughtSignature) ? { thinkingSignature: thoughtSignature } : undefined,
    write: ({ thinkingSignature }) =>
      thinkingSignature ? { google: { thoughtSignature: thinkingSignature } } : undefined,
  },
});
