import * as Layer from "effect/Layer";
import { type ApproveFunction, Approver } from "../../services/ports/approver.js";

export interface ApproverOptions {
  /** Answers plugins' requests for approval. A gateway's approving clients are asked too, and the first answer counts. */
  readonly approver?: ApproveFunction;
}

export const approverLayer = ({ approver }: ApproverOptions): Layer.Layer<Approver> =>
  Layer.succeed(Approver, { approve: approver });
