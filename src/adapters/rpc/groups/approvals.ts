import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { PendingApproval } from "../../../domain/approvals/pending.js";
import { Decision, Question } from "../../../domain/approvals/question.js";
import { recordOf } from "../../../domain/decode.js";
import { operation, shaped } from "../operation.js";

const scope = "operator.approvals";

const ticket = { id: Schema.String, createdAtMs: Schema.Number, expiresAtMs: Schema.Number };

/** `decision` is null if nobody made one, which is never an allow. */
const Decided = Schema.Struct({
  ...ticket,
  decision: Schema.NullOr(Decision),
  terminalReason: Schema.Literal("user", "timeout", "no-route", "run-aborted", "gateway-restart", "malformed-verdict"),
});

const Accepted = Schema.Struct({
  ...ticket,
  status: Schema.Literal("accepted"),
  deliveryRoute: Schema.Literal("approval-client"),
});

export type Accepted = typeof Accepted.Type;
export type Decided = typeof Decided.Type;

/** A drain waits for the calls that wait for approval, so all that it takes to answer them skips admission. */
export const ApprovalOperations = RpcGroup.make(
  operation("plugin.approval.request", {
    scope,
    payload: Schema.Struct({ ...Question.fields, twoPhase: Schema.optional(Schema.Boolean) }),
    success: Schema.Union(Accepted, Decided),
  }),
  operation("plugin.approval.list", {
    scope,
    skipsAdmission: true,
    payload: recordOf(Schema.Unknown),
    success: Schema.Array(shaped<PendingApproval>()),
  }),
  operation("plugin.approval.resolve", {
    scope,
    skipsAdmission: true,
    payload: Schema.Struct({ id: Schema.String, decision: Decision }),
    success: Schema.Struct({ ok: Schema.Literal(true) }),
  }),
  operation("plugin.approval.waitDecision", {
    scope,
    skipsAdmission: true,
    payload: Schema.Struct({ id: Schema.String }),
    success: Decided,
  }),
);
