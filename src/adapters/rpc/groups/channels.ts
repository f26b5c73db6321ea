import * as RpcGroup from "@effect/rpc/RpcGroup";

export const ChannelOperations = RpcGroup.make();
