import {
  buildAnthropicReplayPolicyForModel,
  buildGoogleGeminiReplayPolicy,
  buildHybridAnthropicOrOpenAIReplayPolicy,
  buildNativeAnthropicReplayPolicyForModel,
  buildOpenAICompatibleReplayPolicy,
  buildPassthroughGeminiSanitizingReplayPolicy,
  type OpenAIReplayOptions,
  type ReplayContext,
  type ReplayPolicy,
  resolveTaggedReasoningOutputMode,
  sanitizeGoogleGeminiReplayHistory,
} from "./policies.js";

interface FamilyOptions extends OpenAIReplayOptions {
  anthropicModelDropThinkingBlocks?: boolean;
}

interface ReplayHooks {
  buildReplayPolicy(ctx: ReplayContext): ReplayPolicy | undefined;
  sanitizeReplayHistory?: typeof sanitizeGoogleGeminiReplayHistory;
  resolveReasoningOutputMode?: typeof resolveTaggedReasoningOutputMode;
}

const FAMILIES = {
  "openai-compatible": (options) => ({
    buildReplayPolicy: (ctx) => buildOpenAICompatibleReplayPolicy(ctx.modelApi, options),
  }),
  "anthropic-by-model": () => ({
    buildReplayPolicy: (ctx) => buildAnthropicReplayPolicyForModel(ctx.modelId, ctx.model),
  }),
  "native-anthropic-by-model": () => ({
    buildReplayPolicy: (ctx) => buildNativeAnthropicReplayPolicyForModel(ctx.modelId, ctx.model),
  }),
  "google-gemini": () => ({
    buildReplayPolicy: buildGoogleGeminiReplayPolicy,
    sanitizeReplayHistory: sanitizeGoogleGeminiReplayHistory,
    resolveReasoningOutputMode: resolveTaggedReasoningOutputMode,
  }),
  "passthrough-gemini": () => ({
    buildReplayPolicy: (ctx) => buildPassthroughGeminiSanitizingReplayPolicy(ctx.modelId),
  }),
  "hybrid-anthropic-openai": (options) => ({
    buildReplayPolicy: (ctx) => buildHybridAnthropicOrOpenAIReplayPolicy(ctx, options),
  }),
} satisfies Record<string, (options: FamilyOptions) => ReplayHooks>;

export type ProviderReplayFamily = keyof typeof FAMILIES;

/** The replay hooks of a family of APIs, to spread into a provider. */
export const buildProviderReplayFamilyHooks = (
  options: FamilyOptions & { family: ProviderReplayFamily },
): ReplayHooks => {
  if (Object.hasOwn(FAMILIES, options.family)) return FAMILIES[options.family](options);
  throw new Error(`"${options.family}" is not a replay family. Use one of: ${Object.keys(FAMILIES).join(", ")}.`);
};

export const OPENAI_COMPATIBLE_REPLAY_HOOKS = buildProviderReplayFamilyHooks({ family: "openai-compatible" });
export const ANTHROPIC_BY_MODEL_REPLAY_HOOKS = buildProviderReplayFamilyHooks({ family: "anthropic-by-model" });
export const NATIVE_ANTHROPIC_REPLAY_HOOKS = buildProviderReplayFamilyHooks({ family: "native-anthropic-by-model" });
export const PASSTHROUGH_GEMINI_REPLAY_HOOKS = buildProviderReplayFamilyHooks({ family: "passthrough-gemini" });
