export const httpCodes = {
  route_refused: [
    "A route added through the SDK is malformed, its path is taken, or it overlaps a route with other auth.",
    "Give it another path, or set `replaceExisting`.",
  ],
  route_reserved: ["A plugin's route lies on a path that the host answers or guards.", "Give the route another path."],
  route_failed: ["A plugin's HTTP handler threw, or wrote to a response that had ended.", "Correct the plugin."],
  gateway_tls_invalid: [
    "The TLS certificate, key or CA bundle cannot be read, generated or used.",
    "Correct the files that `gateway.tls` names.",
  ],
} as const;
