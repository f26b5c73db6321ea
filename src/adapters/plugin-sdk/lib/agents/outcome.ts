export type AgentHarnessTerminalOutcomeInput = {
  assistantTexts: readonly string[];
  reasoningText?: string | null;
  planText?: string | null;
  promptError?: unknown;
  turnCompleted: boolean;
};

export type AgentHarnessTerminalOutcomeClassification = "empty" | "reasoning-only" | "planning-only";

/** Why a turn that has ended well shows no text. Nothing if it shows some, has failed or goes on. */
export const classifyAgentHarnessTerminalOutcome = ({
  assistantTexts,
  reasoningText,
  planText,
  promptError,
  turnCompleted,
}: AgentHarnessTerminalOutcomeInput): AgentHarnessTerminalOutcomeClassification | undefined => {
  const hasFailed = promptError !== undefined && promptError !== null;
  if (!turnCompleted || hasFailed || assistantTexts.some((text) => text.trim())) return undefined;
  return planText?.trim() ? "planning-only" : reasoningText?.trim() ? "reasoning-only" : "empty";
};
