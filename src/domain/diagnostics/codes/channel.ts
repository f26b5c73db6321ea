export const channelCodes = {
  channel_not_found: ["No enabled plugin has a channel of that name.", "See `chela channels list --all`."],
  channel_account_not_found: ["The channel has no such account.", "See `chela channels list`."],
  channel_not_ready: [
    "The account is disabled or not configured, or its channel is not running.",
    "See `chela channels status`.",
  ],
  channel_owner_away: [
    "The account is not this host's, and no other host answers for it.",
    "Try again. On SQLite, ask the gateway that runs it.",
  ],
  channel_send_unknown: [
    "The replica that runs the account was given a message, and was lost before it answered.",
    "Look at the chat, and send it again if it is not there.",
  ],
  channel_failed: ["A channel's code threw, or did not answer in time.", "Mend the plugin, or the channel's config."],
  channel_stopped: ["An account ended by itself. It is started again, up to ten times in a row.", "Mend the cause."],
  channel_no_target: ["It is not known where a message should go.", "Name a channel and a target."],
  channel_cannot_send: [
    "The channel has no way to send this, or refused the target.",
    "See the channel's documentation.",
  ],
  channel_media_refused: [
    "A local file is outside the folders that media may be sent from, or too large to pass to another replica.",
    "Put it in the workspace, or give a web address.",
  ],
  channel_message_invalid: ["A channel handed the host a message that it cannot take.", "Mend the plugin."],
} as const;
