/** What the SDK's helpers throw to a channel's own code. */
export const channelSdkCodes = {
  account_id_ambiguous: ["Two keys under `accounts` name the same account.", "Rename or remove one."],
  account_id_reserved: ["The name cannot be an account's id.", "Choose another."],
  channel_target_invalid: [
    "The target is not of a form that the channel reads.",
    "Use the form that the message shows.",
  ],
  directory_method_missing: ["A directory adapter names a method that its runtime lacks.", "Mend the plugin."],
  exit_refused: ["A channel called `runtime.exit`.", "Throw an error instead."],
  hosted_media_full: ["A channel already hosts as many files as it allows.", "Wait until some expire."],
  ingress_claim_lost: ["A queued event's claim ended before its turn began.", "None: the queue offers it again."],
  poll_invalid: ["A poll breaks one of the channel's limits.", "Change what the message names."],
  route_agent_unknown: ["A binding names an agent that the config lacks.", "Add the agent, or correct the binding."],
  route_scope_invalid: ["A scope under `session` has an unknown value.", "Use one that the message lists."],
  session_key_invalid: ["A session key cannot be read.", "Use the form `agent:<id>:<rest>`."],
  transport_not_ready: ["A channel's connection did not become ready in time.", "Check that its service is up."],
  turn_invalid: ["A channel described a turn that cannot be run.", "Mend the plugin."],
} as const;
