export const nodeCodes = {
  node_not_found: ["No node has this id, name or address, or several have.", "See `chela nodes status`."],
  node_request_not_found: [
    "No pairing request has this id. It was settled, or the node has since declared something else.",
    "See `chela nodes pending`.",
  ],
  node_not_connected: ["The node is not connected to this gateway.", "Start `chela node run` on it."],
  node_not_approved: ["The node, or this command of it, has not been approved.", "Run `chela nodes approve`."],
  node_command_refused: [
    "The node does not offer the command, or the gateway's rules do not allow it.",
    "See `chela nodes describe`, and `gateway.nodes.commands`.",
  ],
  node_policy_refused: ["A plugin's invoke policy refused the call.", "See that plugin's rules."],
  node_policy_failed: [
    "An invoke policy threw, hung or gave no verdict, so the call was refused.",
    "See the gateway's log, which has the position.",
  ],
  node_command_failed: ["The command failed on the node.", "See the node's log."],
  node_disconnected: [
    "The node's connection ended during a call, which may have run.",
    "Check what the command did, and call again once the node is back.",
  ],
  node_timeout: ["The node did not answer in time, and was told to cancel.", "Raise `timeoutMs`."],
  node_cancelled: ["The call's caller closed it, or stopped.", "Make a new call."],
  node_limit: ["A limit on nodes, their calls or their messages was reached.", "See the limits in docs/nodes.md."],
  node_stream_invalid: ["The other end of a duplex call sent a malformed frame.", "Use a `duplex` command's `frames`."],
  node_identity_invalid: [
    "The node's key file cannot be read or written, or another process connects with the same key.",
    "Give each node a state folder of its own.",
  ],
  role_refused: ["A node called an operator's method, or an operator a node's.", "Connect with the other role."],
} as const;
