export const contractCodes = {
  contract_channel_broken: [
    "A channel breaks one of the rules that the host counts on.",
    "The finding names the rule.",
  ],
  contract_not_checked: [
    "A contract could not be tried, such as for want of config, a network or a valid input.",
    "Supply what the message names.",
  ],
  contract_crashed: ["The plugin's code threw on valid input.", "Handle that input, or rule it out."],
  contract_timeout: ["A call did not settle in time.", "Settle on every path, or raise `timeoutMs`."],
  contract_load_failed: [
    "The plugin loads in `full` mode, but not in another.",
    "Look at `api.registrationMode`, and leave `api.runtime` alone until it is needed.",
  ],
  contract_registration_unstable: [
    "Two loads in one mode registered different things.",
    "Let only the mode and the config decide what is registered.",
  ],
  contract_handle_opened: [
    "Loading the plugin opened a timer, socket, server, process, watcher or thread.",
    "Open it in a service's `start`, and close it in `stop`.",
  ],
  contract_handle_leaked: ["A handle was still open after the plugin had stopped.", "Close it in `stop`."],
  contract_service_failed: [
    "A service's `start` or `stop` threw, or ran out of time.",
    "Make both work however often they are called in turn.",
  ],
  contract_tool_result: [
    "A tool's result is malformed, or does not survive JSON.",
    "Return `{ content, details }` with plain data, as `textResult` and `jsonResult` do.",
  ],
  contract_hook_result: [
    "A handler's answer has a wrong field or type, or is a promise where none is awaited.",
    "Correct the answer.",
  ],
  contract_worker_law: ["A worker provider broke a rule of leases.", "Follow the rule in the message."],
  contract_credentials_shared: [
    "An MCP resolver gave one requester what belongs to another.",
    "Key what it keeps by channel, account and sender together.",
  ],
} as const;
