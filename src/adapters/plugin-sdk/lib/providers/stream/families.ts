import type { Open } from "../../../../../domain/contract/values.js";
import { isProxyReasoningUnsupported, resolveMinimaxFastModelId } from "../models/names.js";
import type { StreamFn } from "../types.js";
import { createToolStreamWrapper } from "./completions.js";
import { createGoogleThinkingStreamWrapper } from "./google.js";
import { createMoonshotThinkingWrapper, resolveMoonshotThinkingKeep, resolveMoonshotThinkingType } from "./moonshot.js";
import {
  createOpenAIFastModeWrapper,
  createOpenAIServiceTierWrapper,
  createOpenAITextVerbosityWrapper,
  resolveOpenAIFastMode,
  resolveOpenAIServiceTier,
  resolveOpenAITextVerbosity,
} from "./openai.js";
import { changingCall, composeProviderStreamWrappers } from "./payload-patch.js";
import { createKilocodeWrapper, createOpenRouterWrapper } from "./proxies.js";

/** MiniMax's fast mode is another model. */
export const createMinimaxFastModeWrapper = (baseStreamFn: StreamFn | undefined, fastMode: unknown): StreamFn =>
  changingCall(baseStreamFn, ({ model }) => {
    const id = resolveOpenAIFastMode({ fastMode }) && resolveMinimaxFastModelId(model);
    return id ? { model: { ...model, id } } : {};
  });

/** A proxy's `auto` model may turn out to be one that takes no level. */
const levelUnless = (auto: string, ctx: Open): string | undefined =>
  ctx.modelId === auto ? undefined : ctx.thinkingLevel;

const FAMILIES = {
  "google-thinking": createGoogleThinkingStreamWrapper,
  "kilocode-thinking": (ctx) =>
    createKilocodeWrapper(
      ctx.streamFn,
      isProxyReasoningUnsupported(ctx.modelId) ? undefined : levelUnless("kilo-auto/balanced", ctx),
    ),
  "minimax-fast-mode": (ctx) => createMinimaxFastModeWrapper(ctx.streamFn, ctx.extraParams?.fastMode),
  "moonshot-thinking": ({ streamFn, thinkingLevel, extraParams }) => {
    const wanted = { configuredThinking: extraParams?.thinking, thinkingLevel };
    return createMoonshotThinkingWrapper(
      streamFn,
      resolveMoonshotThinkingType(wanted),
      resolveMoonshotThinkingKeep(wanted),
    );
  },
  "openai-responses-defaults": ({ streamFn, extraParams }) => {
    const [tier, verbosity] = [resolveOpenAIServiceTier(extraParams), resolveOpenAITextVerbosity(extraParams)];
    return composeProviderStreamWrappers(
      streamFn,
      (stream) =>
        tier
          ? createOpenAIServiceTierWrapper(stream, tier)
          : createOpenAIFastModeWrapper(stream, () => resolveOpenAIFastMode(extraParams)),
      verbosity !== undefined && ((stream) => createOpenAITextVerbosityWrapper(stream, verbosity)),
    );
  },
  "openrouter-thinking": (ctx) => createOpenRouterWrapper(ctx.streamFn, levelUnless("auto", ctx), ctx.extraParams),
  "tool-stream-default-on": (ctx) => createToolStreamWrapper(ctx.streamFn, ctx.extraParams?.tool_stream !== false),
} satisfies Record<string, (ctx: Open) => StreamFn | undefined>;

export type ProviderStreamFamily = keyof typeof FAMILIES;

/** The stream hook of a family of APIs, to spread into a provider. */
export const buildProviderStreamFamilyHooks = (
  family: ProviderStreamFamily,
): { wrapStreamFn(ctx: Open): StreamFn | undefined } => {
  if (Object.hasOwn(FAMILIES, family)) return { wrapStreamFn: FAMILIES[family] };
  throw new Error(`"${family}" is not a stream family. Use one of: ${Object.keys(FAMILIES).join(", ")}.`);
};

export const GOOGLE_THINKING_STREAM_HOOKS = buildProviderStreamFamilyHooks("google-thinking");
export const KILOCODE_THINKING_STREAM_HOOKS = buildProviderStreamFamilyHooks("kilocode-thinking");
export const MINIMAX_FAST_MODE_STREAM_HOOKS = buildProviderStreamFamilyHooks("minimax-fast-mode");
export const MOONSHOT_THINKING_STREAM_HOOKS = buildProviderStreamFamilyHooks("moonshot-thinking");
export const OPENAI_RESPONSES_STREAM_HOOKS = buildProviderStreamFamilyHooks("openai-responses-defaults");
export const OPENROUTER_THINKING_STREAM_HOOKS = buildProviderStreamFamilyHooks("openrouter-thinking");
export const TOOL_STREAM_DEFAULT_ON_HOOKS = buildProviderStreamFamilyHooks("tool-stream-default-on");
