export const chatCodes = {
  chat_command_refused: [
    "The sender may not give this chat command.",
    "See `commands.allowFrom`, `commands.ownerAllowFrom` and the connection's scopes.",
  ],
  chat_command_failed: ["A plugin's chat command threw, or did not answer in time.", "See the host's log."],
  subagent_limit: [
    "A plugin's runs nest too deep, or too many are under way.",
    "Start fewer, or wait for some to end.",
  ],
  turn_reentered: [
    "A plugin waited for a turn in a session from inside that session's turn.",
    "Give the run a session key of its own.",
  ],
  runtime_call_refused: ["A plugin asked `api.runtime` for what is not its to have.", "See the message."],
  run_option_ignored: ["A plugin started a run with an option that Chela does not act on.", "Leave it out."],
} as const;
