export const realtimeCodes = {
  realtime_input_invalid: [
    "A realtime session was given input that it refuses, such as too large a frame.",
    "Correct what the message names.",
  ],
  realtime_unsupported: [
    "The provider, or Chela, cannot do what was asked of a realtime session.",
    "Leave that out, or choose another provider.",
  ],
  realtime_refused: ["A transcript source's access policy refused the request.", "See the plugin's settings."],
  realtime_busy: ["The host or the connection has as many realtime sessions as it may.", "Close one first."],
  realtime_session_closed: ["The realtime session has ended, or is not this connection's.", "Open another session."],
  realtime_provider_failed: [
    "A provider failed in the course of a realtime session.",
    "Mend the cause. If the session has ended, open another.",
  ],
  realtime_reader_too_slow: [
    "Too many of a realtime session's events were left unread, so it was ended.",
    "Read the events as they come.",
  ],
} as const;
