export const httpCodes = {
  route_refused: [
    "A route added through the SDK is malformed, its path is taken, or it overlaps a route with other auth.",
    "Give it another path, or set `replaceExisting`.",
  ],
  route_reserved: ["A plugin's route lies on a path that the host answers or guards.", "Give the route another path."],
  route_failed: ["A plugin's HTTP handler threw, or wrote to a response that had ended.", "Correct the plugin."],
  tab_hidden: ["A plugin's tab is aimed at another plugin's protected route.", "Aim it at a route of its own plugin."],
  tab_unserved: ["No route serves the path of a plugin's tab.", "Register the route, or correct the tab's `path`."],
  control_ui_unavailable: [
    "The Control UI is off or not built, or something else answers at its address.",
    "See `gateway.controlUi.enabled` and `.basePath`. In a checkout, run `npm run build`.",
  ],
  gateway_tls_invalid: [
    "The TLS certificate, key or CA bundle cannot be read, generated or used.",
    "Correct the files that `gateway.tls` names.",
  ],
} as const;
