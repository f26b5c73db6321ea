export const memoryCodes = {
  memory_agent_required: [
    "A call for memory names no agent though there are several, or names one that does not fit.",
    "Pass `agentId`.",
  ],
  memory_prompt_failed: [
    "A memory prompt builder threw, or gave no list. The prompt goes without its lines.",
    "Mend the plugin.",
  ],
  memory_flush_failed: [
    "The silent turn that saves notes before compaction failed, or one of its writes did. The user's turn goes on.",
    "Mend the cause that the message names.",
  ],
  compaction_provider_failed: [
    "The compaction provider is missing, threw or gave no text. A model writes the summary instead.",
    "Mend the plugin, or change `agents.defaults.compaction.provider`.",
  ],
  context_engine_missing: [
    "No plugin registers the engine that `plugins.slots.contextEngine` names. The built-in one serves.",
    "Enable its plugin, or correct the slot.",
  ],
  context_engine_failed: [
    "The context engine threw, hung or was malformed. The built-in one serves until its plugin is reloaded.",
    "Mend the plugin or its config, and reload it.",
  ],
  context_engine_unsupported: [
    "The context engine requires what the turn's runtime cannot do.",
    "Choose another model, or another engine.",
  ],
  context_file_unwritable: [
    "A memory file or an engine's copy of a transcript cannot be written.",
    "Give the host the right to write it, and let no link lead out of the workspace.",
  ],
  contract_context_law: ["A context engine broke a rule that the host counts on.", "Follow the rule in the message."],
} as const;
