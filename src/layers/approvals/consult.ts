import { isOffered, type Outcome } from "../../domain/approvals/outcome.js";
import { type PendingApproval, promptOf } from "../../domain/approvals/pending.js";
import { offered } from "../../domain/approvals/question.js";
import { messageOf } from "../../domain/text.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { ApproveFunction } from "../../services/ports/approver.js";

/** Asks the application's approver, and never rejects. */
export const consult = async (
  approve: ApproveFunction,
  pending: PendingApproval,
  signal: AbortSignal,
  reporter: Reporter["Type"],
): Promise<Outcome> => {
  const failed = (outcome: Outcome, message: string): Outcome => {
    const fix = `Return ${offered(pending.request.allowedDecisions).join(" or ")}.`;
    // Giving up is what the signal asks for, however the approver does it.
    if (!signal.aborted) reporter.incident({ level: "error", code: "approver_failed", message, fix });
    return outcome;
  };
  try {
    const answer: unknown = await approve(promptOf(pending), { signal });
    if (isOffered(pending, answer)) return answer;
    return failed("malformed-verdict", `The approver's answer to ${pending.id} is not a decision that was offered.`);
  } catch (thrown) {
    return failed("approver-failed", `The approver threw on ${pending.id}: ${messageOf(thrown)}`);
  }
};
