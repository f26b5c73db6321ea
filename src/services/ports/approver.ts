import * as Context from "effect/Context";
import type { ApprovalPrompt } from "../../domain/approvals/pending.js";
import type { ApprovalDecision } from "../../domain/contract/hooks.js";

/**
 * Decides one request. `signal` aborts if the request ends first in another way, and the answer is then ignored. A
 * throw, or an answer that is not among `allowedDecisions`, blocks the call.
 */
export type ApproveFunction = (
  request: ApprovalPrompt,
  options: { readonly signal: AbortSignal },
) => ApprovalDecision | PromiseLike<ApprovalDecision>;

/** The embedding application's say in approvals. Without `approve`, only a gateway's clients can give one. */
export class Approver extends Context.Tag("chela/Approver")<Approver, { readonly approve?: ApproveFunction }>() {}
