export { createApproverRestrictedNativeApprovalCapability } from "./lib/approvals/approvers.js";
