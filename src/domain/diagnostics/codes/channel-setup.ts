export const channelSetupCodes = {
  channel_setup_unsupported: [
    "The channel has no adapter for this way of setting it up, removing it, or signing in or out.",
    "Use the other way, or edit its section of the config.",
  ],
  channel_setup_refused: [
    "The channel, or its schema, refused what was given. Nothing was written.",
    "See `chela channels add <channel> --help`.",
  ],
  channel_setup_cancelled: ["A wizard was left before its end. Nothing was written.", "Run it again."],
} as const;
