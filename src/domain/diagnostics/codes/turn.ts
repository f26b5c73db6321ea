export const turnCodes = {
  turn_aborted: ["The turn was stopped by a user or a caller.", "Send the message again."],
  turn_timeout: ["The turn ran out of time.", "Raise `agents.defaults.timeoutSeconds`."],
  turn_blocked: ["A `before_agent_run` hook refused the message, or failed.", "See the plugin that is named."],
  turn_tool_rounds: ["The model kept calling tools, and gave no answer.", "Raise `agents.defaults.maxToolRounds`."],
  turn_interrupted: [
    "The host died, or lost its store, during the turn.",
    "Look at the session's history, and send the message again.",
  ],
  turn_queue_full: ["Too many turns are waiting.", "Wait for some to end, or abort them."],
  compaction_failed: ["The model gave no summary.", "Try again, or set `agents.defaults.compaction.model`."],
  turn_failed: ["The host itself failed during the turn.", "See the host's log."],
} as const;
