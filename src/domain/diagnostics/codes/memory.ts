export const memoryCodes = {
  memory_agent_required: [
    "A call for memory names no agent though there are several, or names one that does not fit.",
    "Pass `agentId`.",
  ],
  memory_prompt_failed: [
    "A memory prompt builder threw, or gave no list. The prompt goes without its lines.",
    "Mend the plugin.",
  ],
} as const;
