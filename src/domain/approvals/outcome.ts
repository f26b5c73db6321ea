import type { ApprovalDecision, ApprovalRequest } from "../contract/hooks.js";
import type { PendingApproval } from "./pending.js";
import { offered } from "./question.js";

/** How a request ends, and what each ending means to those who wait for it. */

/** The endings in which nobody decided. */
type Lapse = "timeout" | "no-route" | "aborted" | "closed" | "cut-off" | "approver-failed" | "malformed-verdict";

export type Outcome = ApprovalDecision | Lapse;

export interface Settlement {
  readonly id: string;
  readonly outcome: Outcome;
  readonly createdAtMs: number;
  readonly expiresAtMs: number;
}

/** The payload of `plugin.approval.resolved`. A request that lapsed reads as denied by nobody. */
export interface ResolvedApproval {
  readonly id: string;
  readonly decision: ApprovalDecision;
  readonly resolvedBy: string | null;
  readonly ts: number;
  readonly request: PendingApproval["request"];
}

export type Resolution = Parameters<NonNullable<ApprovalRequest["onResolution"]>>[0];

const RESOLUTIONS: Readonly<Record<Outcome, Resolution>> = {
  "allow-once": "allow-once",
  "allow-always": "allow-always",
  deny: "deny",
  timeout: "timeout",
  "malformed-verdict": "timeout",
  "no-route": "cancelled",
  aborted: "cancelled",
  closed: "cancelled",
  "cut-off": "cancelled",
  "approver-failed": "cancelled",
};

/** The word that `onResolution` hears. */
export const resolutionOf = (outcome: Outcome): Resolution => RESOLUTIONS[outcome];

export const allows = (outcome: Outcome): outcome is "allow-once" | "allow-always" =>
  outcome === "allow-once" || outcome === "allow-always";

export const decisionOf = (outcome: Outcome): ApprovalDecision | null =>
  allows(outcome) || outcome === "deny" ? outcome : null;

export const isOffered = ({ request }: PendingApproval, answer: unknown): answer is ApprovalDecision =>
  offered(request.allowedDecisions).some((decision) => decision === answer);
