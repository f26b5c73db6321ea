import * as RpcGroup from "@effect/rpc/RpcGroup";

export const RealtimeOperations = RpcGroup.make();
