export const operationCodes = {
  gateway_unreachable: [
    "No gateway answered at the address, or the connection to it was lost.",
    "Start one with `chela gateway run`, or correct `--url` or `--port`.",
  ],
  gateway_timeout: ["The gateway did not answer in time. The call may still have run.", "Raise `--timeout`."],
  restart_refused: ["The gateway cannot restart itself.", "Restart the application that it is part of."],
} as const;
