export const approvalCodes = {
  tool_approval_denied: ["The approver denied the call.", "A new call asks again."],
  tool_approval_timeout: ["No approver answered in time.", "Make the call again while one is there."],
  approval_request_invalid: ["A plugin's `requireApproval` breaks a limit or has a bad field.", "Correct the plugin."],
  approval_limit: ["Too many requests are waiting for approval.", "Resolve some, or let them expire."],
  approval_not_found: ["No request has that id.", "See `chela approvals list`."],
  approval_settled: ["The request has ended already, in another way.", "Make the call again, for a new request."],
  approval_out_of_reach: [
    "The replica that holds the request, or the one that was asked, is cut off from the database.",
    "Try again.",
  ],
  approval_decision_invalid: ["The request does not offer that decision.", "Give one that it offers."],
  approver_failed: [
    "The application's approver threw, or gave an answer that was not offered. The call is blocked.",
    "Return one of the request's `allowedDecisions`.",
  ],
  approval_callback_failed: ["A plugin's `onResolution` threw. The decision stands.", "See the position given."],
} as const;
