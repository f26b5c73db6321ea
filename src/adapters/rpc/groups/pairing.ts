import * as RpcGroup from "@effect/rpc/RpcGroup";

export const PairingOperations = RpcGroup.make();
