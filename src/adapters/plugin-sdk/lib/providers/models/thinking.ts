/** The thinking levels that a model offers. */

import type { ProviderThinkingProfile } from "../../../../../domain/contract/provider-hooks.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { definedFields } from "../../../../../domain/data.js";
import { normalizeUniqueTrimmedStringList, uniqueStrings } from "../../coerce/lists.js";
import { asRecord } from "../../coerce/records.js";

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

export const thinkingProfile = (levels: readonly string[], defaultLevel?: string): ProviderThinkingProfile =>
  definedFields({ levels: uniqueStrings(levels).map((id) => ({ id })), defaultLevel });

/** From a model's `compat.supportedReasoningEfforts`. Thinking can always be turned off. */
export const resolveEffortThinkingProfile = (
  efforts?: readonly string[] | null,
): ProviderThinkingProfile | undefined => {
  if (!efforts?.length) return undefined;
  const defaultLevel = ["medium", "high", "low"].find((level) => efforts.includes(level)) ?? "off";
  return thinkingProfile(
    THINKING_LEVELS.filter((level) => level === "off" || efforts.includes(level)),
    defaultLevel,
  );
};

/** The `reasoning` member of a row in OpenRouter's model list, as members of a model. `null` efforts mean all. */
export const normalizeOpenRouterModelReasoning = (reasoning: unknown): Open | undefined => {
  const { mandatory, supported_efforts: given } = asRecord(reasoning);
  if (typeof mandatory !== "boolean") return undefined;
  const listed = given === null ? THINKING_LEVELS.slice(1) : normalizeUniqueTrimmedStringList(given);
  const others = listed.filter((effort) => effort !== "none");
  const efforts = mandatory || listed.length === 0 ? others : ["none", ...others];
  return {
    reasoning: true,
    compat: {
      supportsReasoningEffort: efforts.length > 0,
      ...((given === null || Array.isArray(given)) && { supportedReasoningEfforts: efforts }),
    },
    ...(mandatory && { thinkingLevelMap: { off: null } }),
  };
};
