import * as Data from "effect/Data";
import type { ApprovalDecision } from "../contract/hooks.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { MAX_PENDING } from "./pending.js";

/** A request could not be opened, found or decided. Any request that was waiting still is. */
export class ApprovalError extends Data.TaggedError("ApprovalError")<
  Problem & { readonly allowedDecisions?: ReadonlyArray<ApprovalDecision> }
> {}

export const tooManyPending = (): ApprovalError =>
  new ApprovalError({
    code: "approval_limit",
    message: `${MAX_PENDING} requests are waiting for approval already.`,
    fix: "Resolve some of them, or try again once they have expired.",
  });

export const unknownApproval = (): ApprovalError =>
  new ApprovalError({
    code: "approval_not_found",
    message: "The approval id is unknown or expired, or is the start of several.",
    fix: 'Run "chela approvals list" for the ids. A restart forgets them all.',
  });

export const alreadySettled = (decision: ApprovalDecision | null): ApprovalError =>
  new ApprovalError({
    code: "approval_settled",
    message: `The approval is already resolved: ${decision ?? "it ended without a decision"}.`,
    fix: "Make the call again, for a new request.",
  });

export const outOfReach = (): ApprovalError =>
  new ApprovalError({
    code: "approval_out_of_reach",
    message: "The replica that holds the request cannot be reached. A decision that was sent to it may have counted.",
    fix: 'Try again, and see "chela approvals list" for whether it still waits.',
  });

export const notOffered = (allowedDecisions: ReadonlyArray<ApprovalDecision>): ApprovalError =>
  new ApprovalError({
    code: "approval_decision_invalid",
    message: "That decision is unavailable for this approval.",
    fix: `Answer ${allowedDecisions.join(" or ")}.`,
    allowedDecisions,
  });
