export const channelCodes = {
  channel_not_found: ["No enabled plugin has a channel of that name.", "See `chela channels list --all`."],
  channel_account_not_found: ["The channel has no such account.", "See `chela channels list`."],
  channel_not_ready: [
    "The account is disabled or not configured, or its channel is not running.",
    "See `chela channels status`.",
  ],
  channel_failed: ["A channel's code threw, or did not answer in time.", "Mend the plugin, or the channel's config."],
  channel_stopped: ["An account ended by itself. It is started again, up to ten times in a row.", "Mend the cause."],
  channel_no_target: ["It is not known where a message should go.", "Name a channel and a target."],
  channel_cannot_send: [
    "The channel has no way to send this, or refused the target.",
    "See the channel's documentation.",
  ],
  channel_media_refused: [
    "A local file is outside the folders that media may be sent from.",
    "Put it in the workspace.",
  ],
  channel_message_invalid: ["A channel handed the host a message that it cannot take.", "Mend the plugin."],
} as const;
