/** Kimi's thinking is on or off, and its newer models always think. */
import type { Open } from "../../../../../domain/contract/values.js";
import { getIn, isRecord, lowered } from "../../../../../domain/data.js";
import type { StreamFn } from "../types.js";
import { normalizeOpenAICompatibleReasoningReplay } from "./completions.js";
import { changingCall, createPayloadPatchStreamWrapper } from "./payload-patch.js";

type Thinking = "enabled" | "disabled";

const thinkingIn = (value: unknown): Thinking | undefined => {
  const word = lowered(String(isRecord(value) ? value.type : value));
  if (["enabled", "enable", "on", "true"].includes(word)) return "enabled";
  return ["disabled", "disable", "off", "false"].includes(word) ? "disabled" : undefined;
};

/** The model's `params.thinking` comes before the session's level. */
export const resolveMoonshotThinkingType = (params: {
  configuredThinking: unknown;
  thinkingLevel?: string;
}): Thinking | undefined => {
  const { thinkingLevel: level } = params;
  return thinkingIn(params.configuredThinking) ?? (level ? (level === "off" ? "disabled" : "enabled") : undefined);
};

export const resolveMoonshotThinkingKeep = (params: { configuredThinking: unknown }): "all" | undefined =>
  lowered(getIn(params.configuredThinking, ["keep"])) === "all" ? "all" : undefined;

/** The level at which a model that always thinks is called. */
const fixedLevelOf = (model: Open): string | undefined => {
  if (lowered(model.id) === "kimi-k3" && lowered(model.provider) === "moonshot") return "max";
  return /^kimi-k2\.7-code(?:-highspeed)?$/.test(lowered(model.id)) ? "low" : undefined;
};

const FIXED = ["thinking", "reasoning_effort", "temperature", "top_p", "n", "presence_penalty", "frequency_penalty"];

/** While it thinks, Kimi cannot be made to call a tool. */
const forcesCall = ({ tool_choice: choice }: Open): boolean =>
  !["auto", "none"].includes(choice?.type ?? choice ?? "auto");

const replayThinking = (payload: Open): void =>
  normalizeOpenAICompatibleReasoningReplay(payload, {
    thinkingEnabled: true,
    shouldBackfillAssistantMessage: (message) => message.tool_calls?.length > 0,
  });

const patchFixed = (payload: Open, level: string): void => {
  for (const key of FIXED) delete payload[key];
  if (level === "max") payload.reasoning_effort = level;
  else if (forcesCall(payload)) payload.tool_choice = "auto";
  replayThinking(payload);
};

const patchOptional = (payload: Open, type: Thinking | undefined, keep: "all" | undefined): void => {
  if (type) payload.thinking = { type };
  if (thinkingIn(payload.thinking) === "enabled" && forcesCall(payload)) {
    // A choice of one named tool matters more than the thinking.
    if (isRecord(payload.tool_choice)) payload.thinking = { type: "disabled" };
    else payload.tool_choice = "auto";
  }
  const thinks = thinkingIn(payload.thinking) === "enabled";
  if (isRecord(payload.thinking)) {
    if (thinks && keep && payload.model === "kimi-k2.6") payload.thinking.keep = keep;
    else delete payload.thinking.keep;
  }
  if (thinks) replayThinking(payload);
};

export const createMoonshotThinkingWrapper = (
  baseStreamFn: StreamFn | undefined,
  type?: Thinking,
  keep?: "all",
  finalizePayload?: (payload: Open, model: Open) => void,
): StreamFn => {
  const patched = createPayloadPatchStreamWrapper(baseStreamFn, ({ payload, model }) => {
    const level = fixedLevelOf(model);
    if (level) patchFixed(payload, level);
    else patchOptional(payload, type, keep);
    finalizePayload?.(payload, model);
  });
  return changingCall(patched, ({ model, options }) => {
    const reasoning = fixedLevelOf(model);
    return reasoning ? { model: { ...model, reasoning: true }, options: { ...options, reasoning } } : {};
  });
};
