export const operationCodes = {
  gateway_unreachable: [
    "No gateway answered at the address, or the connection to it was lost.",
    "Start one with `chela gateway run`, or correct `--url` or `--port`.",
  ],
  gateway_timeout: ["The gateway did not answer in time. The call may still have run.", "Raise `--timeout`."],
  gateway_busy: [
    "The gateway is not idle enough to suspend, or one connection has too many calls under way.",
    "Try again later.",
  ],
  sign_in_refused: [
    "The gateway did not accept the client's secret, device signature or protocol version.",
    "Correct what the message names.",
  ],
  scope_missing: ["The connection lacks the scope that the method needs.", "Ask for that scope when connecting."],
  method_not_found: ["Neither the host nor a loaded plugin has this method.", "See `chela plugins doctor`."],
  method_refused: ["A plugin's method answered with an error of its own.", "See the plugin's documentation."],
  method_failed: [
    "A method threw, gave an answer that is not JSON, or never answered.",
    "See the gateway's log, which has the position.",
  ],
  event_dropped: ["A plugin broadcast an event under a name that it may not use.", "Name it `plugin.<id>.<name>`."],
  client_too_slow: ["A client fell too far behind its events, and was cut off.", "Read faster, and subscribe again."],
  events_missed: [
    "The client's gateway was cut off from the database, and so from the events of other replicas.",
    "Subscribe again, and read afresh.",
  ],
  client_closed: ["A client from `chela/rpc` was closed before, or during, a call.", "Make a new one."],
  restart_refused: [
    "The gateway is part of an application, or a required plugin would keep it from starting again.",
    "Restart the application, or mend the plugin.",
  ],
} as const;
