/** Makes a request's `thinkingConfig` one that its Gemini or Gemma model accepts. */
import type { Open } from "../../../../../domain/contract/values.js";
import { getIn, isRecord, lowered } from "../../../../../domain/data.js";
import {
  isGoogleGemini3ThinkingLevelModel,
  isGoogleGemini25ThinkingBudgetModel,
  isGoogleThinkingRequiredModel,
  resolveGoogleGemini3ThinkingLevel,
} from "../models/gemini.js";
import type { StreamFn } from "../types.js";
import { createPayloadPatchStreamWrapper } from "./payload-patch.js";

interface Wanted {
  modelId?: string;
  thinkingLevel?: string;
}

/** Takes out a budget of 0 for a model that cannot stop thinking. */
export const stripInvalidGoogleThinkingBudget = (params: { thinkingConfig: Open; modelId?: string }): boolean =>
  params.thinkingConfig.thinkingBudget === 0 &&
  isGoogleThinkingRequiredModel(params.modelId) &&
  delete params.thinkingConfig.thinkingBudget;

const gemmaLevel = (config: Open, level: string | undefined): string | undefined => {
  if (level === "off") return undefined;
  const word = level ?? (lowered(config.thinkingLevel) || (config.thinkingBudget > 0 ? "minimal" : undefined));
  return word && (["minimal", "low"].includes(word) ? "MINIMAL" : "HIGH");
};

/** Says whether the config was changed. */
const mend = (config: Open, { modelId, thinkingLevel }: Wanted): boolean => {
  const choose = (level: string | undefined): boolean => {
    const hadChoice = "thinkingBudget" in config || "thinkingLevel" in config;
    delete config.thinkingBudget;
    if (level) config.thinkingLevel = level;
    else delete config.thinkingLevel;
    return hadChoice;
  };
  if (/(?:^|\/)gemma-4/.test(lowered(modelId)))
    return choose(gemmaLevel(config, thinkingLevel)) || thinkingLevel === "off";
  if (isGoogleGemini3ThinkingLevelModel(modelId)) {
    const level = resolveGoogleGemini3ThinkingLevel({ modelId, thinkingLevel, thinkingBudget: config.thinkingBudget });
    choose(thinkingLevel === "adaptive" ? undefined : (level ?? config.thinkingLevel));
    return true;
  }
  if (thinkingLevel === "adaptive" && isGoogleGemini25ThinkingBudgetModel(modelId)) {
    choose(undefined);
    config.thinkingBudget = -1;
    return true;
  }
  return (
    stripInvalidGoogleThinkingBudget({ thinkingConfig: config, modelId }) ||
    (config.thinkingBudget < 0 && delete config.thinkingBudget)
  );
};

/** Google's client has the config under `config`, and its REST API under `generationConfig`. */
export const sanitizeGoogleThinkingPayload = (params: Wanted & { payload: unknown }): void => {
  for (const holder of ["config", "generationConfig"].map((key) => getIn(params.payload, [key])).filter(isRecord)) {
    const { thinkingConfig: config } = holder;
    if (isRecord(config) && mend(config, params) && Object.keys(config).length === 0) delete holder.thinkingConfig;
  }
};

export const createGoogleThinkingPayloadWrapper = (
  baseStreamFn: StreamFn | undefined,
  thinkingLevel?: string,
): StreamFn =>
  createPayloadPatchStreamWrapper(
    baseStreamFn,
    ({ payload, model }) => sanitizeGoogleThinkingPayload({ payload, modelId: model.id, thinkingLevel }),
    { shouldPatch: ({ model }) => model.api === "google-generative-ai" },
  );

export const createGoogleThinkingStreamWrapper = (ctx: Open): StreamFn =>
  createGoogleThinkingPayloadWrapper(ctx.streamFn, ctx.thinkingLevel);
