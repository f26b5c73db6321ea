import * as RpcGroup from "@effect/rpc/RpcGroup";

export const CapabilityOperations = RpcGroup.make();
