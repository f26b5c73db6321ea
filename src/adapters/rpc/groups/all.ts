import { ApprovalOperations } from "./approvals.js";
import { GatewayOperations } from "./gateway.js";
import { InstallOperations } from "./installs.js";

/** The host's own operations, under the names of OpenClaw's methods. */
export const HostOperations = GatewayOperations.merge(ApprovalOperations, InstallOperations);
