import * as RpcGroup from "@effect/rpc/RpcGroup";

export const ModelOperations = RpcGroup.make();
