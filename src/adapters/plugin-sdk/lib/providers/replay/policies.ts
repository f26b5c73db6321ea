/** A replay policy says which repairs a transcript needs before a model's API accepts it. */
import type { AgentMessage, Open } from "../../../../../domain/contract/values.js";
import { bindsClaudeThinkingPrefix, dropsThinking } from "../models/claude.js";
import { RESPONSES_APIS } from "../requests/endpoints.js";

export type ReplayPolicy = Open;

export type ReplayContext = Open<{ modelApi?: string | null; modelId?: string; model?: Open }>;

export interface OpenAIReplayOptions {
  sanitizeToolCallIds?: boolean;
  duplicateToolCallIdStyle?: "openai";
  dropReasoningFromHistory?: boolean;
}

const ANTHROPIC_APIS: readonly unknown[] = ["anthropic-messages", "bedrock-converse-stream"];
const STRICT_IDS = { sanitizeToolCallIds: true, toolCallIdMode: "strict" };

const turnRepairs = (on: boolean): ReplayPolicy => ({
  applyAssistantFirstOrderingFix: on,
  validateGeminiTurns: on,
  validateAnthropicTurns: on,
});

const thoughtSignatures = (): ReplayPolicy => ({
  sanitizeThoughtSignatures: { allowBase64Only: true, includeCamelCase: true },
});

/** Has no policy for an API that is not one of OpenAI's. */
export const buildOpenAICompatibleReplayPolicy = (
  modelApi: string | null | undefined,
  options: OpenAIReplayOptions & { modelId?: string | null } = {},
): ReplayPolicy | undefined => {
  const { sanitizeToolCallIds = true, duplicateToolCallIdStyle, dropReasoningFromHistory = true } = options;
  const ids = sanitizeToolCallIds && { ...STRICT_IDS, ...(duplicateToolCallIdStyle && { duplicateToolCallIdStyle }) };
  if (RESPONSES_APIS.includes(modelApi)) return { ...ids, allowSyntheticToolResults: true, ...turnRepairs(false) };
  if (modelApi !== "openai-completions") return undefined;
  return { ...ids, ...turnRepairs(true), ...(dropReasoningFromHistory && { dropReasoningFromHistory }) };
};

export const buildStrictAnthropicReplayPolicy = (
  options: {
    dropThinkingBlocks?: boolean;
    appendOnlyRuntimeContext?: boolean;
    sanitizeToolCallIds?: boolean;
    preserveNativeAnthropicToolUseIds?: boolean;
  } = {},
): ReplayPolicy => {
  const { sanitizeToolCallIds = true, appendOnlyRuntimeContext = false } = options;
  const { dropThinkingBlocks, preserveNativeAnthropicToolUseIds } = options;
  return {
    sanitizeMode: "full",
    ...(sanitizeToolCallIds && STRICT_IDS),
    ...(sanitizeToolCallIds && preserveNativeAnthropicToolUseIds && { preserveNativeAnthropicToolUseIds }),
    preserveSignatures: true,
    appendOnlyRuntimeContext,
    repairToolUseResultPairing: true,
    validateAnthropicTurns: true,
    allowSyntheticToolResults: true,
    ...(dropThinkingBlocks && { dropThinkingBlocks }),
  };
};

export const buildAnthropicReplayPolicyForModel = (modelId?: string, model?: Open): ReplayPolicy =>
  buildStrictAnthropicReplayPolicy({
    dropThinkingBlocks: dropsThinking({ id: modelId, params: model?.params }),
    appendOnlyRuntimeContext: bindsClaudeThinkingPrefix({ id: modelId, params: model?.params }),
  });

export const buildNativeAnthropicReplayPolicyForModel = (modelId?: string, model?: Open): ReplayPolicy => ({
  ...buildAnthropicReplayPolicyForModel(modelId, model),
  preserveNativeAnthropicToolUseIds: true,
});

export const buildHybridAnthropicOrOpenAIReplayPolicy = (
  { modelApi, modelId, model }: ReplayContext,
  options: { anthropicModelDropThinkingBlocks?: boolean } = {},
): ReplayPolicy | undefined =>
  ANTHROPIC_APIS.includes(modelApi)
    ? buildStrictAnthropicReplayPolicy({
        dropThinkingBlocks:
          options.anthropicModelDropThinkingBlocks && dropsThinking({ id: modelId, params: model?.params }),
        appendOnlyRuntimeContext: bindsClaudeThinkingPrefix({ id: modelId, params: model?.params }),
      })
    : buildOpenAICompatibleReplayPolicy(modelApi);

export const buildGoogleGeminiReplayPolicy = (): ReplayPolicy => ({
  appendOnlyRuntimeContext: false,
  sanitizeMode: "full",
  ...STRICT_IDS,
  ...thoughtSignatures(),
  ...turnRepairs(true),
  validateAnthropicTurns: false,
  repairToolUseResultPairing: true,
  allowSyntheticToolResults: true,
});

/** For a proxy that may route to Gemini. */
export const buildPassthroughGeminiSanitizingReplayPolicy = (modelId?: string): ReplayPolicy => ({
  ...turnRepairs(false),
  ...(modelId?.toLowerCase().includes("gemini") && thoughtSignatures()),
});

export const resolveTaggedReasoningOutputMode = (): "tagged" => "tagged";

const BOOTSTRAP_ENTRY = "google-turn-ordering-bootstrap";

/** Gemini refuses a history that opens with the model's turn. The session notes the repair once. */
export const sanitizeGoogleGeminiReplayHistory = (ctx: {
  messages: AgentMessage[];
  sessionState?: {
    getCustomEntries(): { customType: string }[];
    appendCustomEntry(customType: string, data: unknown): void;
  };
}): AgentMessage[] => {
  const { messages, sessionState } = ctx;
  if (messages[0]?.role !== "assistant") return messages;
  const timestamp = Date.now();
  if (!sessionState?.getCustomEntries().some((entry) => entry.customType === BOOTSTRAP_ENTRY)) {
    sessionState?.appendCustomEntry(BOOTSTRAP_ENTRY, { timestamp });
  }
  return [{ role: "user", content: "(session bootstrap)", timestamp }, ...messages];
};
