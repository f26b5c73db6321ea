import * as RpcGroup from "@effect/rpc/RpcGroup";

export const InstallOperations = RpcGroup.make();
