/** How servers that imitate OpenAI's chat completions are told whether to think. */
import type { Open } from "../../../../../domain/contract/values.js";
import { isRecord, lowered } from "../../../../../domain/data.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import type { StreamFn } from "../types.js";
import { createPayloadPatchStreamWrapper, messagesOf } from "./payload-patch.js";

/** A call's own level comes before the session's. With neither, thinking is on. */
export const isOpenAICompatibleThinkingEnabled = (params: { thinkingLevel?: string; options?: Open }): boolean =>
  !["off", "none"].includes(
    lowered(params.options?.reasoningEffort ?? params.options?.reasoning ?? params.thinkingLevel),
  );

const EFFORTS: Readonly<Record<string, string>> = { off: "none", adaptive: "medium", max: "xhigh", ultra: "xhigh" };

const effortOf = (thinkingLevel: string): string => EFFORTS[thinkingLevel] ?? thinkingLevel;

/** Proxies take the effort inside `reasoning`. An effort or a budget that is there already stands. */
export const normalizeOpenAICompatibleReasoningPayload = (payload: Open, thinkingLevel?: string): void => {
  delete payload.reasoning_effort;
  const reasoning = payload.reasoning || {};
  if (!thinkingLevel || thinkingLevel === "off" || !isRecord(reasoning)) return;
  if ("max_tokens" in reasoning || "effort" in reasoning) return;
  payload.reasoning = { ...reasoning, effort: effortOf(thinkingLevel) };
};

/** With thinking on, some APIs want `reasoning_content` on every earlier reply. With it off, they refuse it. */
export const normalizeOpenAICompatibleReasoningReplay = (
  payload: Open,
  options: {
    thinkingEnabled: boolean;
    stripAssistantMessagesOnly?: boolean;
    replaceNullReasoningContent?: boolean;
    shouldBackfillAssistantMessage?(message: Open): boolean;
  },
): void => {
  for (const message of messagesOf(payload)) {
    const isReply = message.role === "assistant";
    if (!options.thinkingEnabled) {
      if (isReply || !options.stripAssistantMessagesOnly) delete message.reasoning_content;
    } else if (isReply && (options.shouldBackfillAssistantMessage?.(message) ?? true)) {
      if (options.replaceNullReasoningContent || !("reasoning_content" in message)) message.reasoning_content ??= "";
    }
  }
};

export const setQwenChatTemplateThinking = (payload: Open, enabled: boolean): void => {
  const given = asNonArrayRecord(payload.chat_template_kwargs);
  payload.chat_template_kwargs = { preserve_thinking: true, ...given, enable_thinking: enabled };
};

/** Replaces an effort with `none` where the model has that, and otherwise takes it out. */
export const createOpenAICompatibleCompletionsThinkingOffWrapper = (
  baseStreamFn: StreamFn | undefined,
  thinkingLevel?: string,
  sourceApi?: string,
): StreamFn =>
  createPayloadPatchStreamWrapper(
    baseStreamFn,
    ({ payload, model: { compat } }) => {
      if (!("reasoning_effort" in payload)) return;
      const effort = compat?.reasoningEffortMap?.off ?? compat?.reasoningEffortMap?.none ?? "none";
      if (compat?.supportedReasoningEfforts?.includes(effort)) payload.reasoning_effort = effort;
      else delete payload.reasoning_effort;
    },
    {
      shouldPatch: ({ model, options }) =>
        (options?.reasoning ?? thinkingLevel) === "off" && (sourceApi ?? model.api) === "openai-completions",
    },
  );

/** Asks for a tool call's arguments as they are made. */
export const createToolStreamWrapper = (baseStreamFn: StreamFn | undefined, enabled: boolean): StreamFn =>
  createPayloadPatchStreamWrapper(baseStreamFn, ({ payload }) => Object.assign(payload, { tool_stream: true }), {
    shouldPatch: () => enabled,
  });

export const defaultToolStreamExtraParams = (extraParams?: Open): Open => ({
  ...extraParams,
  tool_stream: extraParams?.tool_stream === undefined ? true : extraParams.tool_stream,
});
