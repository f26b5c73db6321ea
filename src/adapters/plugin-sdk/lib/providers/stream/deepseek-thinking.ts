import type { Open } from "../../../../../domain/contract/values.js";
import type { StreamFn } from "../types.js";
import { isOpenAICompatibleThinkingEnabled, normalizeOpenAICompatibleReasoningReplay } from "./completions.js";
import { createPayloadPatchStreamWrapper } from "./payload-patch.js";

interface ThinkingOptions {
  baseStreamFn: StreamFn | undefined;
  thinkingLevel: string | undefined;
  shouldPatchModel(model: Open): boolean;
  resolveReasoningEffort?(thinkingLevel: string | undefined): string;
  shouldBackfillAssistantReasoningContent?(message: Open): boolean;
}

const defaultEffort = (level: string | undefined): string => (level === "xhigh" || level === "max" ? "max" : "high");

const patch = (payload: Open, options: ThinkingOptions): void => {
  const { thinkingLevel, resolveReasoningEffort = defaultEffort } = options;
  const thinkingEnabled = isOpenAICompatibleThinkingEnabled({ thinkingLevel });
  payload.thinking = { type: thinkingEnabled ? "enabled" : "disabled" };
  if (thinkingEnabled) payload.reasoning_effort = resolveReasoningEffort(thinkingLevel);
  else for (const key of ["reasoning_effort", "reasoning"]) delete payload[key];
  const shouldBackfillAssistantMessage = options.shouldBackfillAssistantReasoningContent;
  normalizeOpenAICompatibleReasoningReplay(payload, { thinkingEnabled, shouldBackfillAssistantMessage });
};

/** Puts a thinking level into the terms of DeepSeek V4's chat completions, whichever provider serves the model. */
export const createDeepSeekV4OpenAICompatibleThinkingWrapper = (options: ThinkingOptions): StreamFn | undefined =>
  options.baseStreamFn &&
  createPayloadPatchStreamWrapper(options.baseStreamFn, ({ payload }) => patch(payload, options), {
    shouldPatch: ({ model }) => options.shouldPatchModel(model),
  });
