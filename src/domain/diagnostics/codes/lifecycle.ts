export const lifecycleCodes = {
  gateway_auth_missing: [
    "The gateway has no token or password, or would listen beyond loopback without one.",
    "Set `gateway.auth.token`, or pass `--token`.",
  ],
  gateway_listen_failed: ["The gateway cannot listen on its address.", "Choose another `--port`."],
  host_closed: ["The host was closed before or during the call.", "Make the call on an open host."],
  host_not_running: [
    "A plugin asked for a turn, a model or the like from a command that runs no host.",
    "Make the call from a tool, a hook, a route or a service.",
  ],
  host_suspended: ["The gateway is suspended, and admits no new work.", "Try again once it has been resumed."],
  host_lacks_platform: [
    "The memory preset was asked for something that needs files, processes or sockets.",
    "Use the Node or Bun preset.",
  ],
  plugin_unloaded: [
    "The call's plugin was reloaded or disabled, and the call outlasted the drain.",
    "Make the call again, or raise `gateway.drainTimeoutMs`.",
  ],
  suspension_conflict: ["Another suspension holds the gateway.", "Wait for it to be resumed or to expire."],
  service_failed: [
    "A service, an advertisement or a clean-up threw, ran out of time or reported a failure.",
    "See the position given, then reload the plugin.",
  ],
  service_event_invalid: [
    "A service emitted an event with a bad name, scope or payload, or after it had stopped.",
    "Correct the call that the message names.",
  ],
  reload_failed: [
    "A plugin's new code or config could not be put in force. What was serving still is.",
    "Mend what the message names, and reload again.",
  ],
  reload_loop: [
    "A plugin edits the config as the gateway starts, or each time it is reloaded, so its last edit was not acted on.",
    "Mend the plugin, or give that key a `noopPrefixes` rule.",
  ],
  restart_required: ["A changed config key takes effect only at a restart.", "Restart the gateway."],
} as const;
