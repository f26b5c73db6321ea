import type { Open } from "../../../../domain/contract/values.js";
import { truncateUtf16Safe } from "../coerce/strings.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { requireHost } from "../require-host.js";

export type ConversationLabelParams = Open<{
  userMessage: string;
  prompt: string;
  agentId?: string;
  modelRef?: string;
  timeoutMs?: number;
  maxLength?: number;
  abortSignal?: AbortSignal;
}>;

/** A short name for a thread, from the model. It is asked under the plugin's own `llm` settings. Null if it fails. */
export const generateConversationLabel = async (params: ConversationLabelParams): Promise<string | null> => {
  const { llm } = requireHost("generateConversationLabel").runtime;
  const { timeoutMs = 15_000, maxLength = 128, abortSignal } = params;
  try {
    const { text } = await llm.complete({
      systemPrompt: params.prompt,
      messages: [{ role: "user", content: params.userMessage }],
      agentId: params.agentId,
      model: params.modelRef,
      signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(abortSignal ? [abortSignal] : [])]),
    });
    return truncateUtf16Safe(text.trim(), maxLength) || null;
  } catch (error) {
    createSubsystemLogger("replies").warn(`A conversation was not named: ${formatErrorMessage(error)}`);
    return null;
  }
};
