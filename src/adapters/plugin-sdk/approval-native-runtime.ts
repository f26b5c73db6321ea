export {
  createChannelApproverDmTargetResolver,
  createChannelNativeOriginTargetResolver,
  createNativeApprovalChannelRouteGates,
  createNativeApprovalForwardingFallbackSuppressor,
  shouldSuppressLocalNativeExecApprovalPrompt,
} from "./lib/approvals/native.js";
