import type { ApprovalRequest } from "../contract/hooks.js";
import { formatIssues, type Issue, isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { Outcome } from "./outcome.js";

/** What the caller of a tool is told when its approval did not come. */

type Refusal = Exclude<Outcome, "allow-once" | "allow-always" | "closed">;

const approverFailed = (): Problem => ({
  code: "approver_failed",
  message: "The approver gave no usable answer. The tool did not run.",
  fix: "See the host's log.",
});

const unanswered = ({ description, title, pluginId }: ApprovalRequest): Problem => ({
  code: "tool_approval_required",
  message: [description, title].find(isText) ?? "The call needs approval.",
  fix:
    `The plugin "${pluginId}" asks for approval, and nobody was asked. Keep "chela approvals watch" running for a ` +
    "gateway (and pass confirm: true to its tools.invoke method), make the call at a terminal, or give the host an approver.",
});

const REFUSALS: Readonly<Record<Refusal, (request: ApprovalRequest) => Problem>> = {
  deny: () => ({
    code: "tool_approval_denied",
    message: "Denied by the approver. The tool did not run.",
    fix: "The denial is final. A new call asks again.",
  }),
  timeout: ({ timeoutReason }) => ({
    code: "tool_approval_timeout",
    message: isText(timeoutReason) ? timeoutReason : "Approval timed out. The tool did not run.",
    fix: "Make the call again while an approver is there to answer.",
  }),
  "no-route": unanswered,
  aborted: unanswered,
  "cut-off": () => ({
    code: "approval_out_of_reach",
    message: "The host lost its database while the request waited for approval. The tool did not run.",
    fix: "Make the call again.",
  }),
  "approver-failed": approverFailed,
  "malformed-verdict": approverFailed,
};

export const refusalOf = (refusal: Refusal, request: ApprovalRequest): Problem => REFUSALS[refusal](request);

export const unusableRequest = (issues: ReadonlyArray<Issue>): Problem => ({
  code: "approval_request_invalid",
  message: `The request for approval cannot be shown: ${formatIssues(issues, ["requireApproval"])}.`,
  fix: "Correct the plugin's request.",
});
