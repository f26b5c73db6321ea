import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ApprovalError } from "../../domain/approvals/errors.js";
import type { Settlement } from "../../domain/approvals/outcome.js";
import type { PendingApproval } from "../../domain/approvals/pending.js";
import type { Question } from "../../domain/approvals/question.js";
import type { ApprovalDecision } from "../../domain/contract/hooks.js";

export interface OpenApproval {
  readonly pending: PendingApproval;
  /** False if there was nobody to ask, in which case it has ended already. */
  readonly delivered: boolean;
  readonly settled: Effect.Effect<Settlement>;
  /** Takes the request back, if it still waits. */
  readonly withdraw: Effect.Effect<void>;
}

/**
 * The requests that wait for an approver, on any replica. Each ends once: by the first answer, at its deadline on Effect's
 * `Clock`, or when its host has drained or lost the store. Nothing here needs admission, so a draining host can still be
 * answered. What an outcome means for a tool call is left to the gates.
 */
export class Approvals extends Context.Tag("chela/Approvals")<
  Approvals,
  {
    /** Whether a request made now, in this run or call if any, would reach anyone. */
    readonly hasApprover: (id?: string) => boolean;
    /** Makes `tell` an approver for one run, or one tool call outside a run, until `leave`. It must not throw. */
    readonly attend: (id: string, tell: (pending: PendingApproval) => void) => void;
    readonly leave: (id: string) => void;
    /** Puts the question to every approver. It outlives the fiber that opened it. */
    readonly open: (question: Question) => Effect.Effect<OpenApproval, ApprovalError>;
    /** Oldest first. */
    readonly list: Effect.Effect<ReadonlyArray<PendingApproval>>;
    /** The start of a waiting request's id will do, if no other shares it. Repeating a decision is no error. */
    readonly resolve: (id: string, decision: ApprovalDecision, by: string) => Effect.Effect<void, ApprovalError>;
    /** Also answers for a request that ended lately. */
    readonly wait: (id: string) => Effect.Effect<Settlement, ApprovalError>;
  }
>() {}
