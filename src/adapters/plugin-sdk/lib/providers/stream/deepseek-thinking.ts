import type { Open } from "../../../../../domain/contract/values.js";
import { isRecord } from "../../../../../domain/data.js";
import { normalizeLowercaseStringOrEmpty } from "../../coerce/strings.js";
import type { StreamFn } from "../types.js";
import { createPayloadPatchStreamWrapper } from "./payload-patch.js";

interface ThinkingOptions {
  baseStreamFn: StreamFn | undefined;
  thinkingLevel: string | undefined;
  shouldPatchModel(model: Open): boolean;
  resolveReasoningEffort?(thinkingLevel: string | undefined): string;
  shouldBackfillAssistantReasoningContent?(message: Open): boolean;
}

const messagesOf = (payload: Open): Open[] =>
  Array.isArray(payload.messages) ? payload.messages.filter(isRecord) : [];

const defaultEffort = (level: string | undefined): string => (level === "xhigh" || level === "max" ? "max" : "high");

const turnOff = (payload: Open): void => {
  payload.thinking = { type: "disabled" };
  delete payload.reasoning_effort;
  delete payload.reasoning;
  for (const message of messagesOf(payload)) delete message.reasoning_content;
};

const turnOn = (payload: Open, options: ThinkingOptions): void => {
  payload.thinking = { type: "enabled" };
  payload.reasoning_effort = (options.resolveReasoningEffort ?? defaultEffort)(options.thinkingLevel);
  // The API wants this member on every earlier reply, even one that came from another model.
  for (const message of messagesOf(payload)) {
    if (message.role !== "assistant" || "reasoning_content" in message) continue;
    if (options.shouldBackfillAssistantReasoningContent?.(message) ?? true) message.reasoning_content = "";
  }
};

/** Puts a thinking level into the terms of DeepSeek V4's chat completions, whichever provider serves the model. */
export const createDeepSeekV4OpenAICompatibleThinkingWrapper = (options: ThinkingOptions): StreamFn | undefined => {
  const isOff = ["off", "none"].includes(normalizeLowercaseStringOrEmpty(options.thinkingLevel));
  return (
    options.baseStreamFn &&
    createPayloadPatchStreamWrapper(
      options.baseStreamFn,
      ({ payload }) => (isOff ? turnOff(payload) : turnOn(payload, options)),
      { shouldPatch: ({ model }) => options.shouldPatchModel(model) },
    )
  );
};
