import * as RpcGroup from "@effect/rpc/RpcGroup";

export const ApprovalOperations = RpcGroup.make();
