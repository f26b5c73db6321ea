export const chatCodes = {
  chat_command_refused: [
    "The sender may not give this chat command.",
    "See `commands.allowFrom`, `commands.ownerAllowFrom` and the connection's scopes.",
  ],
  chat_command_failed: ["A plugin's chat command threw, or did not answer in time.", "See the host's log."],
} as const;
