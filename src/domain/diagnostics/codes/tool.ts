export const toolCodes = {
  tool_not_found: ["No such tool, or the tool policy hides it.", "See `chela tools list` and `chela plugins doctor`."],
  tool_arguments_invalid: ["The arguments break the tool's schema.", "Correct the field that the message names."],
  tool_blocked: ["A policy or hook blocked the call, or failed and so blocked it.", "See the plugin that is named."],
  tool_approval_required: [
    "A policy or hook asked for approval, and nobody can give it.",
    "Change that plugin's rule.",
  ],
  tool_failed: ["The tool threw.", "See the host's log."],
  tool_schema_invalid: ["The tool's `parameters` or `outputSchema` is not a usable schema.", "Correct the schema."],
  tool_output_invalid: ["The result's `details` break the tool's `outputSchema`.", "Correct the tool or its schema."],
  tool_factory_failed: ["A tool factory threw. Its tools are left out.", "See the position given."],
  request_invalid: [
    "A request, a command line or a call to the host cannot be understood.",
    "Correct what the message names.",
  ],
} as const;
