export * from "./approval-client-runtime.js";
export * from "./approval-delivery-runtime.js";
export { createResolvedApproverActionAuthAdapter, resolveApprovalApprovers } from "./lib/access/approvers.js";
export { createNativeApprovalControlRegistry } from "./lib/approvals/controls.js";
export {
  createChannelApproverDmTargetResolver,
  createChannelNativeOriginTargetResolver,
} from "./lib/approvals/native.js";
