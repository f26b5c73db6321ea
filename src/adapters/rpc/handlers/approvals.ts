import * as Effect from "effect/Effect";
import type { ApprovalError } from "../../../domain/approvals/errors.js";
import { decisionOf, type Outcome, type Settlement } from "../../../domain/approvals/outcome.js";
import type { Code } from "../../../domain/diagnostics/codes.js";
import { Approvals } from "../../../services/plugins/approvals.js";
import type { Accepted, ApprovalOperations, Decided } from "../groups/approvals.js";
import type { Handlers } from "../handler.js";
import { OperationError } from "../operation-error.js";

/** OpenClaw's words for why a request ended. */
const TERMINAL_REASONS: Readonly<Record<Outcome, Decided["terminalReason"]>> = {
  "allow-once": "user",
  "allow-always": "user",
  deny: "user",
  timeout: "timeout",
  "no-route": "no-route",
  aborted: "run-aborted",
  closed: "gateway-restart",
  "cut-off": "gateway-restart",
  "approver-failed": "malformed-verdict",
  "malformed-verdict": "malformed-verdict",
};

const decided = ({ outcome, ...ticket }: Settlement): Decided => ({
  ...ticket,
  decision: decisionOf(outcome),
  terminalReason: TERMINAL_REASONS[outcome],
});

/** What OpenClaw's clients look for in an error. */
const ON_THE_WIRE: Partial<Record<Code, Partial<Pick<OperationError, "status" | "details" | "retryAfterMs">>>> = {
  approval_not_found: { details: { reason: "APPROVAL_NOT_FOUND" } },
  approval_settled: { details: { reason: "APPROVAL_ALREADY_RESOLVED" } },
  approval_out_of_reach: { status: "UNAVAILABLE", retryAfterMs: 1_000 },
  approval_limit: { status: "UNAVAILABLE", retryAfterMs: 1_000 },
};

const refused = ({ code, message, fix, allowedDecisions }: ApprovalError): OperationError =>
  new OperationError({
    code,
    message,
    fix,
    status: "INVALID_REQUEST",
    ...(allowedDecisions && { details: { allowedDecisions } }),
    ...ON_THE_WIRE[code],
  });

export const approvalHandlers: Effect.Effect<Handlers<typeof ApprovalOperations>, never, Approvals> = Effect.map(
  Approvals,
  (approvals) => ({
    "plugin.approval.request": ({ twoPhase, ...question }) =>
      Effect.acquireUseRelease(
        Effect.mapError(approvals.open(question), refused),
        ({ pending: { id, createdAtMs, expiresAtMs }, delivered, settled }): Effect.Effect<Accepted | Decided> =>
          twoPhase && delivered
            ? Effect.succeed({ status: "accepted", id, deliveryRoute: "approval-client", createdAtMs, expiresAtMs })
            : Effect.map(settled, decided),
        // A caller that leaves before it has the id can never learn the answer.
        ({ withdraw }) => (twoPhase ? Effect.void : withdraw),
      ),
    "plugin.approval.list": () => approvals.list,
    "plugin.approval.resolve": ({ id, decision }, { connect: { client } }) =>
      Effect.mapBoth(approvals.resolve(id, decision, client.displayName ?? client.id), {
        onFailure: refused,
        onSuccess: () => ({ ok: true }),
      }),
    "plugin.approval.waitDecision": ({ id }) =>
      Effect.mapBoth(approvals.wait(id), { onFailure: refused, onSuccess: decided }),
  }),
);
