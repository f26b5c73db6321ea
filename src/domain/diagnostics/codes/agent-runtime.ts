export const agentRuntimeCodes = {
  cli_backend_invalid: ["A CLI backend's settings cannot be read.", "Mend the key that is named."],
  cli_backend_not_started: ["A CLI backend's program cannot be started.", "Install it, or set its `command`."],
  cli_backend_failed: ["A CLI backend reported an error, or gave no answer.", "Run its program by hand."],
  cli_backend_stalled: ["A CLI backend wrote nothing for too long.", "Raise its `reliability.watchdog`."],
  cli_backend_output_limit: ["A CLI backend wrote too much.", "Raise its `reliability.outputLimits`."],
  runtime_cannot_restrict: [
    "The run's tools are restricted, and the CLI backend or harness cannot hold its own to that.",
    "Use another model for such runs.",
  ],
  runtime_tools_unchecked: [
    "The config's tool policy forbids tools that a CLI backend or harness may have of its own, and cannot turn off.",
    "Limit it by its own settings, or use another model.",
  ],
  runtime_unavailable: [
    "The `agentRuntime.id` names no harness or CLI backend, or one that turns the model down.",
    "Enable its plugin, or change the id.",
  ],
  runtime_lacks_feature: ["The CLI backend or harness cannot do what was asked.", "Use another model for it."],
  harness_failed: ["A harness failed, or gave no answer.", "See the reason, and the settings of its plugin."],
} as const;
